"""Turn/Web-v0: stateful sites, in a fast browser or in Chromium."""
