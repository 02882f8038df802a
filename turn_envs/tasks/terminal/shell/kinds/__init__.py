"""The kinds of chore."""
