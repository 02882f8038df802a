"""Turn/Shell-v0: chores on a tree of files."""
