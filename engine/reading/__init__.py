"""Read the files that people have into a `Source`, and their lists."""
