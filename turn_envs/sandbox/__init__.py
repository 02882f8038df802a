"""The host's side of Docker."""
