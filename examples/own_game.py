"""A game of your own: a sealed-bid auction. Registering it gives it all three faces, the tournament and the checker."""

from dataclasses import dataclass, field

import turn_envs
from turn_envs import Bot, Call, Game, Outcome, ToolError, tool


class Shader(Bot):
    """Bids half of what the lot is worth to it."""

    def __init__(self, value):
        self.value = value

    def see(self, post):
        """Nothing happens before its one move."""

    def act(self, rng):
        return Call("bid", {"amount": self.value // 2})


@dataclass
class Auction(Game):
    """Two players bid once, at the same time, for a lot that each values differently."""

    bots = {"expert": Shader}  # noqa: RUF012

    values: list[int]
    bids: dict[int, int] = field(default_factory=dict)
    winner: int = -1

    @classmethod
    def generate(cls, rng, options):
        return cls([rng.integer(10, 100), rng.integer(10, 100)])

    def instructions(self, player):
        return (
            f"You are player_{player} in a sealed-bid auction for a lot that is worth {self.values[player]} to you. "
            "The higher bid wins and is paid; a tie goes to player_0. Your reward is the share of that value you keep."
        )

    def knowledge(self, player):
        return self.values[player]

    def advance(self):
        if not self.bids:
            self.tell("Place your bids.")
            return [0, 1]
        self.winner, self.ended = int(self.bids[1] > self.bids[0]), "sold"
        self.tell(f"player_{self.winner} wins the lot for {self.bids[self.winner]}.")
        return []

    def speak(self):
        raise ToolError("Talk is no bid. Call bid.")

    @tool
    def bid(self, amount: int) -> str:
        """Bid, at most what the lot is worth to you."""
        if not 0 <= amount <= self.values[self.mover]:
            raise ToolError(f"Bid from 0 to {self.values[self.mover]}.")
        self.bids[self.mover] = amount
        return f"You bid {amount}."

    def default(self):
        return Call("bid", {"amount": 0})

    def random(self, player, rng):
        return Call("bid", {"amount": rng.integer(0, self.values[player])})

    def outcomes(self):
        kept = [1 - self.bids[seat] / value if seat == self.winner else 0 for seat, value in enumerate(self.values)]
        return [Outcome(share, share > 0, role="bidder") for share in kept]


turn_envs.register("Example/Auction-v0", Auction)

if __name__ == "__main__":
    turn_envs.check("Example/Auction-v0")
    for name, rating in turn_envs.tournament("Example/Auction-v0", episodes=200).standings.ratings.items():
        print(f"{name}: rating {rating.mu:.1f}, mean reward {rating.mean_reward:.2f}")
