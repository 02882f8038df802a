"""Many episodes: the runner, the checker and the audit."""
