"""A task of your own: find a number by asking whether it is above or below a guess."""

from dataclasses import dataclass

import turn_envs
from turn_envs import Call, Grade, Task, ToolError, tool


@dataclass
class FindTheNumber(Task):
    """Find a hidden number by bisection."""

    secret: int
    low: int
    high: int
    answer: int | None = None

    max_turns = 25

    @classmethod
    def generate(cls, rng, options):
        high = {"easy": 1_000, "medium": 10_000, "hard": 100_000}[options.difficulty]
        parity = int(options.split == "test")  # so that the splits share no task
        return cls(2 * rng.integer(1, high // 2) - parity, 1, high)

    def instructions(self):
        return (
            "Find the hidden whole number. Probe as often as your turns allow, then submit it. You get one submission."
        )

    def opening(self):
        return f"The number is between {self.low} and {self.high}."

    @tool(derived=["number"])
    def probe(self, number: int) -> str:
        """Learn whether the hidden number is above this one.

        Args:
            number: The number to compare it with.
        """
        if number < 1:
            raise ToolError("The number must be positive.")
        if self.secret > number:
            self.low = max(self.low, number + 1)
            return "It is above that."
        self.high = min(self.high, number)
        return "It is that or below."

    @tool(last=True, derived=["number"])
    def submit(self, number: int) -> str:
        """Give your answer, which ends the episode.

        Args:
            number: The hidden number.
        """
        self.answer, self.ended = number, "submitted"
        return "Submitted."

    def grade(self, transcript):
        is_right = self.answer == self.secret
        return Grade({"number": float(is_right)}, failures=[] if is_right else [f"The number was {self.secret}."])

    def expert(self, transcript):
        if self.low == self.high:
            return Call("submit", {"number": self.low})
        return Call("probe", {"number": (self.low + self.high) // 2})


turn_envs.register("Example/FindTheNumber-v0", FindTheNumber)

if __name__ == "__main__":
    turn_envs.check("Example/FindTheNumber-v0")
    print(turn_envs.run("Example/FindTheNumber-v0", "expert").summary)
