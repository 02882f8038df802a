"""Turn/Mafia-v0: a town looks for the mafia in its midst."""
