"""From an agent's message to acts. A listener labels the words, and rules find the names and figures in them."""
