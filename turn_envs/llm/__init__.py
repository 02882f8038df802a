"""The model client, and the agent built on it."""
