"""What pages look up through a view: lists, groups of genes, and shared analyses."""
