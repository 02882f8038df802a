"""The match that keeps a game's books, and its PettingZoo and single-seat faces."""
