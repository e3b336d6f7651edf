"""What can be read from learned networks."""
