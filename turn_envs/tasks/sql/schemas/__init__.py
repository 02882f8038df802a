"""The businesses, a file each. schema.py describes the keys."""
