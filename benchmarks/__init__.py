"""Each module is a section of docs/benchmarks.md. Its docstring gives the heading and the method."""
