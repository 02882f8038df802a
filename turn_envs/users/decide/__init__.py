"""From acts to moves. This code sees the goal and the acts, and no text of the agent."""
