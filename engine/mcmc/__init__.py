"""Structure learning by birth-death sampling."""
