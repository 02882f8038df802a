"""Turn/Telecom-v0."""
