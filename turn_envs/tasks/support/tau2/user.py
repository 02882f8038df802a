"""τ²-bench's protocol: its user, greeting, stop markers and limits, for scores that compare with published ones."""

import textwrap
from collections.abc import Sequence

from turn_envs.core.actions import parse_action
from turn_envs.core.errors import InfrastructureError
from turn_envs.core.reasoning import without_scratchpad
from turn_envs.core.tools import Toolbox
from turn_envs.core.transcript import Calls, Reply, Result, to_messages
from turn_envs.llm.client import Message, complete
from turn_envs.llm.server import Unanswerable
from turn_envs.llm.spec import ModelSpec
from turn_envs.tasks.support.kit.options import SupportOptions
from turn_envs.tasks.support.tau2.files import Instructions, Scenario
from turn_envs.users.listen.protocol import Exchange
from turn_envs.users.persona import MIXED
from turn_envs.users.simulator import Simulator
from turn_envs.users.speak.chat import ATTEMPTS, flipped

# It stops at step 200, where the opening is one step, and each action and each answer to it is another.
MAX_TURNS = 99
MAX_ERRORS = 10
_MAX_CALLS = 20  # of the user's, in one turn
_ENDS = {"###STOP###": "user_left", "###TRANSFER###": "transferred", "###OUT-OF-SCOPE###": "out_of_scope"}


def check_options(options: SupportOptions) -> None:
    if not isinstance(options.user, dict) or "model" not in options.user:
        raise ValueError('With protocol="tau2" the option user must be one model spec.')
    if options.persona != MIXED:
        raise ValueError('The option persona does not apply with protocol="tau2".')


class Tau2User(Simulator):
    """A prompted model, whose words reach the agent unchecked."""

    greeting = "Hi! How can I help you today?"

    def __init__(self, guidelines: str, scenario: Scenario, spec: ModelSpec, tools: Toolbox) -> None:
        self.system = f"{guidelines}\n\n<scenario>\n{_laid_out(scenario)}\n</scenario>"
        self.spec = spec.with_defaults(temperature=0.0)
        self.tools = tools
        self.dialogue: tuple[Exchange, ...] = ()
        self.calls: dict[int, tuple[Message, ...]] = {}  # by turn

    def open(self) -> Reply:
        try:
            return self._answer(self.greeting)
        except Unanswerable as refusal:
            raise InfrastructureError(self.spec.failure(refusal.why)) from None

    def reply(self, speech: str) -> Reply:
        try:
            return self._answer(speech)
        except Unanswerable as refusal:  # the agent can bring this about, so it is no outage
            return Reply("", end=refusal.end, truncated=f"The user could not go on. {refusal.why}")

    def _answer(self, speech: str) -> Reply:
        if line := self._line(self.dialogue, speech):
            self.dialogue += (Exchange(speech, line),)
            return Reply(line, end=next((end for marker, end in _ENDS.items() if marker in line), ""))
        if self.dialogue and self._line((), self.greeting):  # the model works, so the agent has silenced it
            return Reply("", end="user_silent", truncated="The user's model had no reply to what the agent said.")
        raise InfrastructureError(self.spec.failure("As the user, it replied with nothing."))

    def _line(self, dialogue: Sequence[Exchange], speech: str) -> str:
        lines = (self._say(self._messages(dialogue, speech)) for _ in range(ATTEMPTS))
        return next(filter(None, lines), "")

    def _messages(self, dialogue: Sequence[Exchange], speech: str) -> list[Message]:
        """With its own calls and their results, each before the line that they led to."""
        system, *rest = flipped(self.system, dialogue, speech)
        turns = [
            [rest[place], *self.calls.get(place // 2, ()), *rest[place + 1 : place + 2]]
            for place in range(0, len(rest), 2)
        ]
        return [system, *(message for turn in turns for message in turn)] if dialogue else [system, *rest]

    def _say(self, messages: list[Message]) -> str:
        """All that it says in this turn, beside its calls and after them."""
        hands, turn = self.hands, len(self.dialogue)
        said: list[str] = []
        for _ in range(_MAX_CALLS):
            completion = complete(self.spec, "user", messages, tools=self.tools.schemas() or None)
            action = hands and parse_action(completion.message, hands.tools, lambda text: ())
            said.append(without_scratchpad(action.text if action and action.calls else completion.text))
            if not (hands and action and action.calls):
                break
            calls = action.calls
            first = sum(map(len, self.calls.values()))
            results = [Result(call, f"u{first + place:08}", hands.use(call), True) for place, call in enumerate(calls)]
            added = to_messages([Calls("", tuple(results))])
            self.calls = {**self.calls, turn: (*self.calls.get(turn, ()), *added)}
            messages = [*messages, *added]
        return " ".join(dict.fromkeys(filter(None, said)))


def _laid_out(scenario: Scenario) -> str:
    given = scenario.instructions
    if isinstance(given, Instructions):
        fields = {
            "Reason for call": given.reason_for_call,
            "Known info": given.known_info,
            "Unknown info": given.unknown_info,
            "Task instructions": given.task_instructions,
        }
        given = f"Domain: {given.domain}\n{_sections(fields)}"
    return _sections({"Persona": scenario.persona, "Instructions": given})


def _sections(fields: dict[str, str | None]) -> str:
    return "\n".join(f"{name}:\n" + textwrap.indent(text, "\t") for name, text in fields.items() if text is not None)
