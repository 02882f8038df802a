"""A turn's moves as plain data, for the model that words them and for the guards that check its line."""

from collections.abc import Sequence

from msgspec import Struct

from turn_envs.core.lists import listed
from turn_envs.users.decide.memory import Memory
from turn_envs.users.goal import Fact, Request
from turn_envs.users.moves import Agree, Give, Move, Say, Show, Want, Withhold
from turn_envs.users.speak.chat import PROMPTS
from turn_envs.users.speak.voice import PHRASES, quoted
from turn_envs.users.vocabulary import Vocabulary

_MOVES: dict[str, dict[str, str]] = PROMPTS["moves"]
_ENTRIES: dict[str, str] = PROMPTS["entries"]


class Point(Struct, frozen=True, omit_defaults=True):
    """One move."""

    instruction: str
    reads_as: tuple[str, ...] = ()  # a line must be read back as one of these. With none, it may leave the move out.
    may_read_as: tuple[str, ...] = ()
    entry: str = ""  # the id of the request, fact or screen that it conveys
    about: tuple[str, ...] = ()  # the ids of the requests that it concerns
    must_name: bool = False  # the line has to say which those are
    value: str = ""  # a fact, whose ids, figures and names the line must keep
    wish: str = ""  # the same for a request, but for those that the user has said before


class Outline(Struct, frozen=True):
    """What one line has to say, and what else the user has told the agent."""

    points: list[Point]
    entries: dict[str, str]  # by id: each request and fact voiced so far, this turn's among them, and its screens
    open_requests: list[str]  # those that it does no harm to mention again


def outline_of(moves: Sequence[Move], memory: Memory, speech: str) -> Outline:
    entries = Entries(memory.goal.vocabulary)
    requests = memory.goal.requests()
    for thread in memory.threads:
        for request in reversed(thread.options):
            entries.of_request(request)
    # In an order that tells nothing of which are this turn's.
    given = [move for move in moves if isinstance(move, Give)]
    for key, facts in (("", memory.goal.facts), *((key, requests[key].facts) for key in entries.request_keys())):
        for fact in facts:
            owners = [requests[key]] if key else []
            if move := next((each for each in given if _gives(each, fact, key)), None):
                entries.of_fact(move.fact, move.value, move.requests or owners)
            elif (key, fact.topic) in memory.said:
                entries.of_fact(fact, fact.value, owners)
    points = [entries.point(move, speech) for move in moves]
    still_wanted = [entries.of_request(request) for thread in memory.unsettled for request in thread.options]
    return Outline(points, entries.texts, still_wanted)


def _gives(move: Give, fact: Fact, key: str) -> bool:
    """One move may give the same answer for several requests."""
    return move.fact is fact or (move.fact.topic == fact.topic and any(each.key == key for each in move.requests))


class Entries:
    """Gives each request, fact and screen an id, and a description for the model that reads a line back."""

    def __init__(self, vocabulary: Vocabulary) -> None:
        self.vocabulary = vocabulary
        self.texts: dict[str, str] = {}
        self._requests: dict[str, str] = {}  # ids, by the request's key
        self._facts: dict[tuple[int, str], str] = {}

    def request_keys(self) -> list[str]:
        return list(self._requests)

    def of_request(self, request: Request) -> str:
        if request.key not in self._requests:
            self._requests[request.key] = self._add(
                "r", _ENTRIES["request"].format(label=request.label, content=_content(request))
            )
        return self._requests[request.key]

    def of_fact(self, fact: Fact, value: str, owners: Sequence[Request] = ()) -> str:
        if (key := (id(fact), value)) not in self._facts:
            owner = _ENTRIES["owner"].format(ids=listed([self.of_request(each) for each in owners])) if owners else ""
            self._facts[key] = self._add("f", self._fact_in_words(fact, value) + owner)
        return self._facts[key]

    def point(self, move: Move, speech: str) -> Point:
        rule, about = _MOVES[move.kind], tuple(map(self.of_request, move.requests))
        slots = {"label": listed([request.label for request in move.requests]) or _ENTRIES["the_plan"]}
        reads_as, may_read_as = (tuple(rule.get(key, "").split()) for key in ("reads_as", "may_read_as"))
        entry = value = wish = tail = ""
        match move:
            case Want():
                wish = slots["content"] = _content(move.requests[0], is_lead=move.kind == "lead")
                entry, about = about[0], ()
                tail = _ENTRIES["replaces"].format(label=move.replaces.label) if move.replaces else ""
            case Give():
                entry, value = self.of_fact(move.fact, move.value), move.value
                slots["content"] = self._fact_in_words(move.fact, move.value)
                tail = _ENTRIES["belongs"].format_map(slots) if about else ""
            case Withhold():
                topic = self.vocabulary.topics[move.topic]
                slots["topic"], slots["content"] = self._topic(move.topic), (topic.otherwise or PHRASES["not_known"])[0]
                entry = self._add("f", _ENTRIES["none"].format_map(slots)) if move.kind == "otherwise" else ""
            case Agree(kind="agreed"):
                slots["label"] = self.vocabulary.actions[move.action].words.meaning or move.action
            case Show():
                did = self.vocabulary.steps[move.step].did if move.step else ""
                slots["content"] = _ENTRIES["step" if did else "screen"].format(did=did, screen=move.screen)
                entry = self._add("s", slots["content"])
            case Say():
                slots |= {"quote": quoted(speech[slice(*move.span)]), "term": move.term}
                if move.action:
                    slots["term"] = self.vocabulary.actions[move.action].deed
                slots["content"] = (self.vocabulary.phrases.get(move.kind) or PHRASES[move.kind])[0]
        must_name = bool(about) and (isinstance(move, Give) or move.kind == "yes_to")
        return Point(rule["do"].format_map(slots) + tail, reads_as, may_read_as, entry, about, must_name, value, wish)

    def _fact_in_words(self, fact: Fact, value: str) -> str:
        kind = "fact" if fact.given != "unknown" else "unknown_but" if value else "unknown"
        return _ENTRIES[kind].format(topic=self._topic(fact.topic), value=value)

    def _topic(self, name: str) -> str:
        return self.vocabulary.topics[name].words.meaning or name.replace("_", " ")

    def _add(self, prefix: str, text: str) -> str:
        name = f"{prefix}{1 + sum(each.startswith(prefix) for each in self.texts)}"
        self.texts[name] = text
        return name


def _content(request: Request, *, is_lead: bool = True) -> str:
    """A request is known only by its wordings, so the first that is a whole sentence stands for it."""
    wordings = request.lead if is_lead and request.lead else request.wish
    return next((each for each in wordings if not each[0].islower()), wordings[0])
