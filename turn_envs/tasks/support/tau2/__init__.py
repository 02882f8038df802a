"""τ²-bench's tasks: their files, their grade and their user."""
