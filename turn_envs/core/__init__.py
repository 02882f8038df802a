"""What a task is made of, and what tasks share."""
