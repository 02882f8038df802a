"""Sokoban: pushing boxes onto goals."""
