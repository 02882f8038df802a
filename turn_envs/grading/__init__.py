"""The checks on what an agent says, which any task with a user can share."""
