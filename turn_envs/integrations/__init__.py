"""One thin module for each outside library, or kind of library."""
