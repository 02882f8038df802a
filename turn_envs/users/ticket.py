"""A goal written out at once: as a ticket for the agent, or as a brief for whoever plays the user."""

import textwrap

from turn_envs.core.files import table_beside
from turn_envs.core.streams import Split
from turn_envs.core.transcript import Reply
from turn_envs.users.goal import Fact, Goal, Request
from turn_envs.users.moves import Give, Move, Say, Want
from turn_envs.users.onlooker import Onlooker
from turn_envs.users.simulator import Simulator
from turn_envs.users.speak.voice import Voice

PROMPTS = table_beside(__package__, "prompts.toml")


class Written(str):
    """A scenario that is a ticket already, and so needs no quoting."""


class TicketUser(Simulator):
    """Writes its final wishes out at once, and takes the agent's first speech as the answer."""

    how_to_act = "ticket"

    def __init__(self, goal: Goal | str, seed: str, split: Split) -> None:
        self.goal, self.seed, self.split = goal, seed, split
        self.raised: tuple[str, ...] = ()
        if not isinstance(goal, str) and any(request.until for request in goal.requests().values()):
            self.how_to_act = "ticket_for_work"

    def open(self) -> Reply:
        goal = self.goal
        if isinstance(goal, Written):
            return Reply(str(goal))
        if isinstance(goal, str):
            quoted = textwrap.indent(goal, "> ", lambda line: True).replace("> \n", ">\n")
            return Reply(PROMPTS["ticket"].format(scenario=quoted))
        voice = Voice(goal.vocabulary, self.split, self.seed)
        finals = [request.revision or request for requests in goal.rounds for request in requests]
        finals = [request for request in finals if not request.withdrawn]
        known = [fact for fact in goal.facts if fact.given != "unknown"]
        lines = [voice.say([Say("greeting"), *(_offer(fact) for fact in known)]), ""]
        for number, request in enumerate(finals, 1):
            moves = [Want("wish", (request,)), *_details(request, None)]
            if request.fallback:
                moves += [Want("lead", (request.fallback,)), *_details(request.fallback, request)]
            lines.append(f"{number}. {voice.say(moves)}")
        told = [each for request in finals for each in (request, request.fallback) if each]
        revealed = [("", fact.topic) for fact in known]
        revealed += [
            (each.key, fact.topic) for each in told for fact in each.facts if fact.given not in ("aside", "unknown")
        ]
        questions = tuple(request.key for request in finals if request.question)
        self.raised = tuple(each.key for each in told)
        return Reply("\n".join(lines), (), tuple(revealed), self.raised, questions)

    def reply(self, speech: str) -> Reply:
        if isinstance(self.goal, str):
            return Reply("", end="answered")
        onlooker = Onlooker(self.goal)
        acts = onlooker.hear(speech, self.raised)
        return Reply("", end="answered", acts=acts, beliefs=onlooker.believe(acts, self.raised))

    def take_last_word(self, words: str, *, is_declined: bool) -> Reply | None:
        if isinstance(self.goal, str):
            return None
        return Onlooker(self.goal).take_last_word(words, self.raised, is_declined=is_declined)


def brief(goal: Goal | str, seed: str, split: Split) -> str:
    if isinstance(goal, str):
        return goal
    voice, parts = Voice(goal.vocabulary, split, seed), PROMPTS["brief"]

    def part(name: str, moves: list[Move], indent: str = "   ") -> list[str]:
        return [indent + parts[name].format(text=voice.say(moves))] if moves else []

    lines = [*part("facts", [_offer(fact) for fact in goal.facts], ""), parts["requests"]]
    for number, request in enumerate((request for requests in goal.rounds for request in requests), 1):
        unknown = [_offer(fact) for fact in request.facts if fact.given == "unknown"]
        lines.append(f"{number}. {voice.say([Want('wish', (request,))])}")
        lines += part("details", [*unknown, *_details(request, None)])
        laters = {"revision": request.revision, "fallback": request.fallback, "way_round": request.way_round}
        for name, later in laters.items():
            lines += part(name, [Want("lead", (later,)), *_details(later, request)] if later else [])
    return "\n".join([*lines, parts["rules"]])


def _details(request: Request, after: Request | None) -> list[Move]:
    facts = [f for f in request.facts if f.given in ("offered", "asked") and not (after and after.fact(f.topic) == f)]
    return [_offer(fact) for fact in facts]


def _offer(fact: Fact) -> Move:
    return Give("offer", fact=fact, value=fact.value)
