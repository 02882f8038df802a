"""The kinds of request."""
