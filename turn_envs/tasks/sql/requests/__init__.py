"""Composing a request, in words and in SQL at once."""
