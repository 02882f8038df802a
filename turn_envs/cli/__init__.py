"""The `turn-envs` command."""
