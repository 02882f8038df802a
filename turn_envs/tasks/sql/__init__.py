"""Turn/SQL-v0: requests, often ambiguous, on a live database."""
