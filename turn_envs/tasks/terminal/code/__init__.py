"""Turn/Code-v0: a small repository to mend."""
