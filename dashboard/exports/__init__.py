"""What users take away from a run, for the Export page and `condnet export` alike."""
