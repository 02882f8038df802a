"""Running SQL that an agent wrote, within limits."""
