"""The result type that every method returns, and its stored form."""
