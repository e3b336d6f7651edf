"""What pages look up through a view: lists, groups of genes, comparisons and analyses."""
