"""Which edges to draw, and where each gene goes."""
