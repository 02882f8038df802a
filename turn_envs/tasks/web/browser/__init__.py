"""Two browsers that show and do the same: one in the process, and Chromium."""
