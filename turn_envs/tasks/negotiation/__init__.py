"""Turn/Negotiation-v0: two players with private values look for a deal."""
