"""The model client, and the agent and the judge built on it."""
