"""Which genes are central, how firmly, and whether they predict survival."""
