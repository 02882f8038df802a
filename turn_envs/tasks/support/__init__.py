"""Customer support: tool-calling under a policy, with a customer."""
