"""The labelled agent messages, and the commands that train and score the built-in listener on them."""
