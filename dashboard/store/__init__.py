"""The workspace on disk, and what a process keeps of it in memory."""
