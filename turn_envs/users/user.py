"""A user who speaks freely: a simulator of one's own, or a person."""

import copy
from abc import ABC, abstractmethod
from typing import Self

from msgspec.structs import replace

from turn_envs.core.actions import parse_action
from turn_envs.core.reasoning import without_reasoning, without_scratchpad
from turn_envs.core.streams import Split
from turn_envs.core.terminal import labelled
from turn_envs.core.tools import Tool
from turn_envs.core.transcript import Reply
from turn_envs.users.goal import Goal
from turn_envs.users.hands import Hands
from turn_envs.users.onlooker import Onlooker
from turn_envs.users.scripted import ScriptedUser
from turn_envs.users.simulator import Simulator
from turn_envs.users.speak.replies import ReplyReader
from turn_envs.users.ticket import PROMPTS, brief


class User(ABC):
    """A simulator of one's own, named as `user="module:name"`. One is made for each episode.

    It only finds the words. What they amount to, such as a yes to a proposal, is read from them for the grade.
    """

    ended = ""  # set a short reason here, such as "user_left", to end the episode with this reply
    hands: Hands | None = None  # during `reply`, in a task that gives the user tools: `hands.tools`, `hands.use(call)`

    def __init__(self, goal: Goal | str, brief: str, seed: str) -> None:
        self.goal = goal  # as data, or the text of an outside scenario
        self.brief = brief  # the goal in words, fit for a prompt
        self.seed = seed

    def open(self, scripted: str) -> str:
        """The first message. `scripted` is the one that the scripted user would send, or "" for a scenario."""
        return scripted or self.reply("Hello, how can I help?")

    @abstractmethod
    def reply(self, speech: str) -> str:
        """The answer to what the agent said. Raise `InfrastructureError` for an outage, before changing any state."""

    def follow_up(self, scripted: str) -> str:
        """The message that an event of the task calls for, such as the next request."""
        return scripted

    def fork(self) -> Self:
        """An independent copy. Override it if the simulator holds something that can't be copied."""
        return copy.deepcopy(self, {id(self.goal): self.goal})


class Human(User):
    """A person at the terminal."""

    def open(self, scripted: str) -> str:
        print(PROMPTS["human"]["opening"].format(brief=self.brief))
        if scripted:
            print(labelled("you", scripted))
        return super().open(scripted)

    def follow_up(self, scripted: str) -> str:
        print(labelled("you", scripted))
        return scripted

    def reply(self, speech: str) -> str:
        print(f"\n{labelled('agent', speech)}\n")
        line = ""
        try:
            while not line:
                line = input(labelled("you", "")).strip()
                if self.hands and line.startswith("/do"):
                    calls = parse_action(line.removeprefix("/do").strip(), self.hands.tools, lambda text: ()).calls
                    print(*map(self.hands.use, calls) if calls else map(_usage, self.hands.tools.values()), sep="\n")
                    line = ""
        except EOFError:
            line = "/leave"
        if line == "/leave":
            self.ended, line = "user_left", "That's all. Goodbye."
        return line


def _usage(tool: Tool) -> str:
    return f"/do {tool.name}({', '.join(tool.types)})"


class Guest(Simulator):
    """Seats a `User`, and reads from its words what the grade needs."""

    def __init__(self, kind: type[User], goal: Goal | str, seed: str, split: Split) -> None:
        self.user = kind(goal, brief(goal, seed, split), seed)
        self.reader = None if isinstance(goal, str) else ReplyReader(goal)
        self.onlooker = None if isinstance(goal, str) else Onlooker(goal)
        self.script = None if isinstance(goal, str) else ScriptedUser(goal, seed, split)
        self.scripted = self.script.open() if self.script else Reply("")

    def open(self) -> Reply:
        line = self._checked(self.user.open(self.scripted.text))
        if self.reader and line == self.scripted.text:
            self.reader.raised = self.scripted.raised
            return self.scripted
        return self.reader.read((), line, "") if self.reader else Reply(line)

    def reply(self, speech: str) -> Reply:
        self.user.hands = self.hands
        try:
            line = self._checked(self.user.reply(speech))
        finally:
            self.user.hands = None
        if not (self.reader and self.onlooker):
            return Reply(line, end=self.user.ended)
        raised = self.reader.raised
        in_talk = [key for key in raised if not self.reader.requests[key].until]  # the rest await their last word
        reply = self.reader.read(acts := self.onlooker.hear(speech, raised), line, self.user.ended)
        return replace(reply, beliefs=self.onlooker.believe(acts, in_talk, [each.request for each in reply.agreed]))

    def take_last_word(self, words: str, *, is_declined: bool) -> Reply | None:
        if not (self.script and self.onlooker):
            return None
        in_hand = [thread.request.key for thread in self.script.memory.unsettled]
        return self.onlooker.take_last_word(words, in_hand, is_declined=is_declined)

    def notice(self, event: str, shows: str = "") -> Reply | None:
        if not (self.script and self.reader and (scripted := self.script.notice(event, shows))):
            return None
        self.reader.raised += scripted.raised
        return replace(scripted, text=self._checked(self.user.follow_up(scripted.text)))

    def fork(self) -> Self:
        fork = super().fork()
        fork.user, fork.reader, fork.onlooker = self.user.fork(), copy.copy(self.reader), copy.copy(self.onlooker)
        fork.script = self.script and self.script.fork()
        return fork

    def _checked(self, line: object) -> str:
        name = type(self.user).__name__
        if not isinstance(line, str):
            raise TypeError(f"The user {name} must reply with a str, not {type(line).__name__}.")
        if (
            not (text := without_scratchpad(without_reasoning(line.encode(errors="replace").decode())))
            and not self.user.ended
        ):
            raise ValueError(f"The user {name} replied with nothing. To leave, it sets `ended`.")
        return text
