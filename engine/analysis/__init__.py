"""What can be read from learned networks: a folder a task, and beside them what they share."""
