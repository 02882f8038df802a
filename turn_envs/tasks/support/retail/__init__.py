"""Support for an online shop."""
