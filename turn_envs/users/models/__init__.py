"""The steps of the user that a model can take over, and the guards around them."""
