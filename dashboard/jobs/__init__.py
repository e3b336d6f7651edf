"""Work that takes too long for the web process: its queue, workers and progress."""
