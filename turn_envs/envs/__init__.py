"""The episode, and its Gymnasium face."""
