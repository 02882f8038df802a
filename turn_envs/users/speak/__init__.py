"""From moves to words: the built-in voice, and a served model with its guards."""
