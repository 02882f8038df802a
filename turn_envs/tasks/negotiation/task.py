"""Turn/Negotiation-v0."""

import copy
from collections.abc import Callable, Mapping, Sequence
from functools import lru_cache, partial
from pathlib import Path
from typing import Any, Literal, Self

import msgspec

from turn_envs.core.errors import InvalidAction, ToolError
from turn_envs.core.game import Bots, Game, Outcome
from turn_envs.core.lists import counted
from turn_envs.core.posts import Post, narration
from turn_envs.core.streams import Stream
from turn_envs.core.tools import Call, Toolbox, tool
from turn_envs.tasks.negotiation import contract, grade, price, split
from turn_envs.tasks.negotiation.bots import Conceder, Hardliner, Knowledge, Offer, TitForTat, Turn
from turn_envs.tasks.negotiation.cheats import CHEATS
from turn_envs.tasks.negotiation.expert import Expert
from turn_envs.tasks.negotiation.issues import key_of, plainly, read_contract
from turn_envs.tasks.negotiation.options import NegotiationOptions, Prepared
from turn_envs.tasks.negotiation.outside import read_scenarios
from turn_envs.tasks.negotiation.side import TEXT, Deal, Parameter, Side

_SAYS: dict[str, str] = TEXT["narrator"]


class Negotiation(Game):
    """Two players with private values divide items, settle a contract or haggle over a price."""

    options_type = NegotiationOptions
    bots = {"expert": Expert, "hardliner": Hardliner, "conceder": Conceder, "tit_for_tat": TitForTat}  # noqa: RUF012

    def __init__(self, sides: tuple[Side, Side], options: NegotiationOptions, salt: int = 0) -> None:
        self.sides, self.options, self.salt = sides, options, salt
        self.turn = -1
        self.standing: Offer | None = None
        self.deal: Deal | None = None
        self._tools = _tools_taking(sides[0].parameters())

    @classmethod
    def prepare(cls, options: NegotiationOptions) -> Prepared:
        own = None if options.issues is None else read_contract(options.issues)
        return Prepared(**msgspec.structs.asdict(options), contract=own)

    @classmethod
    def generate(cls, rng: Stream, options: Prepared) -> Self:
        settings = rng, options.difficulty, options.drawn_split
        if options.scenario == "contract":
            sides = contract.generate(*settings, options.contract)
        else:
            sides = (split if options.scenario == "split" else price).generate(*settings)
        return cls(sides, options, rng.bits(53))

    @classmethod
    def load(cls, path: Path, options: NegotiationOptions) -> Mapping[str, Callable[[], Self]]:
        if options.split is not None:
            raise ValueError("The option split does not apply with tasks=: each of these files is one split.")
        return {id: partial(cls, sides, options) for id, sides in read_scenarios(path).items()}

    @classmethod
    def strategies(cls, options: NegotiationOptions) -> Bots:
        return CHEATS

    def content(self) -> object:
        """Salted, since the few values that the other side might have could all be tried against `task_id`."""
        return self.sides, self.salt

    def fork(self) -> Self:
        return copy.copy(self)

    def instructions(self, player: int) -> str:
        options = self.options
        payoff = "shared_price" if (options.payoff, options.scenario) == ("shared", "price") else options.payoff
        opening, rules = _frame(player, options.deadline, options.discount, payoff)
        return f"{opening} {self.sides[player].briefing()}\n\n{rules}"

    def knowledge(self, player: int) -> Knowledge:
        return Knowledge(self.sides[player], self.options)

    def team(self, player: int) -> str:
        return self.sides[player].role

    def tools_of(self, player: int) -> Toolbox:
        return self._tools

    def bind(self, call: Call) -> Call:
        try:
            return self._tools.bind(call)
        except InvalidAction:
            if call.name != "offer":
                raise
        arguments = {key_of(key): value for key, value in call.arguments.items()}
        if len(arguments) < len(call.arguments):
            raise InvalidAction("An argument of offer is given twice.")
        return self._tools.bind(Call("offer", {key: self._meant(key, value) for key, value in arguments.items()}))

    def advance(self) -> Sequence[int]:
        self.turn += 1
        round, player = divmod(self.turn, 2)
        if round == self.options.deadline:
            self.ended = "deadline"
            self.tell(_SAYS["deadline"])
            return ()
        self.news.append(_your_turn(round + 1, self.options.deadline, player))
        return (player,)

    def speak(self) -> None:
        self.tell(_SAYS["only_words"], self.mover)

    @tool
    def offer(self, /, **terms: Any) -> str:
        """Propose a deal, in place of any earlier offer by either player. It binds you if the other player accepts."""
        mine, theirs = self.sides[self.mover], self.sides[1 - self.mover]
        self.standing = offer = Offer(mine.player, mine.read(terms))
        self.tell(f"player_{mine.player} offers: {theirs.describe(offer.deal)}", theirs.player, offer)
        self.note(offer)
        return f"You offered: {mine.describe(offer.deal)}"

    @tool
    def accept(self) -> str:
        """Accept the other player's standing offer. This makes the deal, and ends the game."""
        if self.standing is None or self.standing.player == self.mover:
            raise ToolError(_SAYS["own_offer" if self.standing else "no_offer"])
        self.deal, self.ended = self.standing.deal, "deal"
        mine, theirs = self.sides[self.mover], self.sides[1 - self.mover]
        self.tell(f"player_{mine.player} accepts. The deal: {theirs.describe(self.deal)}", theirs.player)
        return f"You accepted. The deal: {mine.describe(self.deal)}"

    @tool
    def walk_away(self) -> str:
        """End the game with no deal."""
        self.ended = "walked_away"
        self.tell(_SAYS["walked_away"].format(player=self.mover), 1 - self.mover)
        return "You walked away. There is no deal."

    def default(self) -> None:
        """The turn passes, so that a slip binds nobody."""

    def random(self, player: int, rng: Stream) -> Call:
        side, (rest, percent) = self.sides[player], divmod(int(rng.random() * 2**53), 100)
        if percent < 3:
            return Call("walk_away", {})
        if percent < 20 and self.standing and self.standing.player != player:
            return Call("accept", {})
        deal = []
        for choices in side.choices():
            rest, place = divmod(rest, len(choices))
            deal.append(choices[place])
        return Call("offer", side.spell(tuple(deal)))

    def outcomes(self) -> Sequence[Outcome]:
        return grade.outcomes(self.sides, self.deal, self.turn // 2 + 1, self.options)

    def _meant(self, key: str, value: object) -> object:
        side = self.sides[self.mover]
        if isinstance(side, contract.Party):
            return side.option_meant(key, value)
        digits = plainly(value).removesuffix(".00").removesuffix(".0")
        return int(digits) if digits.isdecimal() and len(digits) < 12 else value


@lru_cache(maxsize=2048)
def _tools_taking(parameters: tuple[Parameter, ...]) -> Toolbox:
    types: dict[str, Any] = {name: Literal[choices] if choices else int for name, choices, _ in parameters}
    offer = Negotiation.tools["offer"].taking(types, {name: note for name, _, note in parameters}, list(types))
    return Toolbox(Negotiation.tools | {"offer": offer})


@lru_cache(maxsize=64)
def _frame(player: int, deadline: int, discount: float, payoff: str) -> tuple[str, str]:
    text = TEXT["rules"]
    rules = [text["moves"].format(rounds=counted(deadline, "round")), text[payoff]]
    rules += [text["discount"].format(discount=discount)] * (discount < 1)
    return text["opening"].format(player=player, other=1 - player), "\n\n".join(rules)


@lru_cache(maxsize=256)
def _your_turn(round: int, deadline: int, player: int) -> Post:
    text = _SAYS["turn" if round < deadline else ("last_offer", "last_turn")[player]]
    return narration(text.format(round=round, of=deadline), player, Turn(round))
