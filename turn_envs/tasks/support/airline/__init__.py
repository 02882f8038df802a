"""Turn/Airline-v0."""
