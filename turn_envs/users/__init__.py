"""The simulated user: listen, decide, say."""
