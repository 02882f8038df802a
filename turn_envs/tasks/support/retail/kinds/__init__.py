"""The kinds of request. Each makes the orders that it needs, and may take a twist."""
