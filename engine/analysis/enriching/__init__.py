"""Which pathways stand out in a list or a ranking of genes."""
