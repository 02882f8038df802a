"""Tasks that are played in a sandbox, and what they share."""
