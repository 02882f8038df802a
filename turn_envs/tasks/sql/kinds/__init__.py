"""The kinds of request, each composed in words and in SQL at once."""
