"""Turn/Mafia-v0: its tools, and its face to the match. `play.py` has the course of a game."""

import copy
import re
from collections.abc import Iterable, Sequence
from functools import cache
from typing import Self

import msgspec

from turn_envs.core.errors import ToolError
from turn_envs.core.game import Bots, Outcome
from turn_envs.core.posts import name_of
from turn_envs.core.streams import Stream, pick_by_key
from turn_envs.core.tools import Call, Toolbox, tool
from turn_envs.tasks.mafia.briefing import TEXT, briefing, names
from turn_envs.tasks.mafia.cheats import CHEATS, Follower
from turn_envs.tasks.mafia.events import Knowledge
from turn_envs.tasks.mafia.expert import expert
from turn_envs.tasks.mafia.options import MafiaOptions, Prepared, Role, settle
from turn_envs.tasks.mafia.play import NIGHT_TOOLS, Play

_REFUSALS: dict[str, str] = TEXT["refusals"]
_PLAYER = re.compile(r"\[?\s*(?:(?:player|p)[\s_-]*)?#?([0-9]{1,2})\s*\]?\.?", re.IGNORECASE)
_WAIT = Call("wait", {})


class Mafia(Play):
    """A town of 5 to 15 players talks and votes by day, while the mafia among them kills by night."""

    options_type = MafiaOptions
    bots = {"expert": expert, "follower": Follower}  # noqa: RUF012

    @classmethod
    def prepare(cls, options: MafiaOptions) -> Prepared:
        rules, pinned = settle(options)
        return Prepared(**msgspec.structs.asdict(options), rules=rules, pinned=pinned)

    @classmethod
    def seats(cls, options: Prepared) -> int:
        return options.rules.players

    @classmethod
    def generate(cls, rng: Stream, options: Prepared) -> Self:
        rules, luck = options.rules, f"{rng.bits(53):x}"
        counts: dict[Role, int] = {"mafia": rules.mafia, "doctor": rules.doctors, "detective": rules.detectives}
        wanted = [role for role, count in counts.items() for _ in range(count - options.pinned.count(role))]
        free = rng.shuffled(seat for seat, role in enumerate(options.pinned) if role is None)
        dealt = dict(zip(free, wanted, strict=False))
        return cls(
            rules, tuple([role or dealt.get(seat, "villager") for seat, role in enumerate(options.pinned)]), luck
        )

    @classmethod
    def strategies(cls, options: MafiaOptions) -> Bots:
        return CHEATS

    def content(self) -> object:
        """Without the roles, since the few ways to deal them could all be tried against `task_id`."""
        return self.rules, self.luck

    def fork(self) -> Self:
        fork = copy.copy(self)
        fork.picks = self.picks.copy()
        return fork

    def instructions(self, player: int) -> str:
        return briefing(self.knowledge(player))

    def knowledge(self, player: int) -> Knowledge:
        return Knowledge(self.rules, player, self.roles[player], self.mafia if player in self.mafia else ())

    def team(self, player: int) -> str:
        return "mafia" if player in self.mafia else "town"

    def tools_of(self, player: int) -> Toolbox:
        return _tools_of(self.roles[player])

    def bind(self, call: Call) -> Call:
        given = call.arguments.get("player")
        if type(given) is int or (type(given) is str and given not in self.seat_by_name and len(given) < 20):
            match = _PLAYER.fullmatch(str(given).strip())
            call = Call(call.name, call.arguments | {"player": name_of(int(match[1])) if match else str(given)})
        return super().bind(call)

    def listeners(self) -> tuple[Iterable[int] | None, str]:
        if self.phase in ("talk", "vote"):
            return None, ""
        if self.mover not in self.mafia:
            return (), "unheard"
        return [each for each in self.mafia if each in self.alive], "to the mafia"

    def speak(self) -> None:
        if self.phase in ("vote", "night"):
            raise ToolError(self._what_to_do())
        self.is_lively = True

    @tool
    def vote(self, player: str) -> str:
        """Vote to eliminate another living player. Only when the Narrator calls the day's vote.

        Args:
            player: A name, such as "player_2".
        """
        return self._pick("vote", player, "You vote for {}.")

    @tool
    def kill(self, player: str) -> str:
        """Choose a living member of the town as the mafia's victim. Only at night, when the Narrator asks.

        Args:
            player: A name, such as "player_2".
        """
        return self._pick("kill", player, "You choose {}.")

    @tool
    def protect(self, player: str) -> str:
        """Keep a living player safe tonight. It may be you, but not whom you protected last night. Only at night.

        Args:
            player: A name, such as "player_2".
        """
        return self._pick("protect", player, "You protect {} tonight.")

    @tool
    def investigate(self, player: str) -> str:
        """Find out by dawn whether another living player is mafia. Only at night.

        Args:
            player: A name, such as "player_2".
        """
        return self._pick("investigate", player, "You investigate {}.")

    @tool
    def wait(self) -> str:
        """Do nothing this turn: stay silent, or abstain from a vote."""
        if self.phase == "night" and self.mover in self.mafia:
            raise ToolError(self._what_to_do())
        if self.has_spoken():
            self.is_lively = True
        elif self.phase == "talk" and self.rules.discussion == "rounds":
            self.tell(f"{name_of(self.mover)} says nothing.")
        return "You abstain." if self.phase == "vote" else "You wait."

    def default(self) -> Call:
        """The mafia can't sit a night out, since a night without a death would say something about it."""
        if self.phase != "night" or self.mover not in self.mafia:
            return _WAIT
        return Call(
            "kill", {"player": name_of(pick_by_key(self.targets(self.mover), f"{self.luck}/{self.night}/kill"))}
        )

    def random(self, player: int, rng: Stream) -> str | Call:
        if name := self._tool_now(player):
            return Call(name, {"player": name_of(rng.pick(self.targets(player)))})
        remarks, draw = TEXT["random"]["remarks"], rng.random()
        return remarks[int(draw / 0.75 * len(remarks))] if draw < 0.75 else _WAIT

    def outcomes(self) -> Sequence[Outcome]:
        words = TEXT["outcomes"]
        actual = (words.get(self.ended, words["unfinished"]),)
        results = []
        for seat, role in enumerate(self.roles):
            goal = f"{self.team(seat)}_wins"
            has_won, info = self.ended == goal, {"survived": seat in self.alive, "days": self.day}
            failures = () if has_won or not self.ended else actual
            results.append(Outcome(float(has_won), has_won, role, failures, (words[goal],), actual, (role,), info))
        return results

    def _tool_now(self, player: int) -> str:
        return "vote" if self.phase == "vote" else NIGHT_TOOLS[self.roles[player]] if self.phase == "night" else ""

    def _what_to_do(self) -> str:
        return _REFUSALS[self._tool_now(self.mover) or str(self.phase)]

    def _pick(self, action: str, name: str, answer: str) -> str:
        if action != self._tool_now(self.mover):
            raise ToolError(f"You can't {action} now. {self._what_to_do()}")
        seat, targets = self.seat_by_name.get(name), self.targets(self.mover)
        if seat is None or seat not in targets:
            why = "unknown" if seat is None else "dead" if seat not in self.alive else f"not_{action}"
            why = "own" if seat == self.mover and action != "protect" else why
            reason = _REFUSALS[why].format(name=repr(name[:40]) if seat is None else name)
            raise ToolError(f"{reason} You may choose from {names(targets)}.")
        self.picks[self.mover] = seat
        return answer.format(name)


@cache
def _tools_of(role: Role) -> Toolbox:
    return Toolbox(
        (name, each) for name, each in Mafia.tools.items() if name in ("vote", "wait", NIGHT_TOOLS.get(role))
    )
