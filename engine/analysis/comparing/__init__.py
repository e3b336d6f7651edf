"""What differs between conditions, and how alike their networks are."""
