"""Co-expression modules and their fuzzy extension."""
