"""Everything that shows results: the pages and the command line."""
