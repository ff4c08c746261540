"""What does linking work on? A batch with its three tables, and the phases' common shape."""
