"""Spider, BIRD and sets in their layouts."""
