"""The episode and the match, and their Gymnasium and PettingZoo faces."""
