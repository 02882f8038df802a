"""What the words of a user who speaks freely amount to, for the grade and the expert.

Such a user decides for itself what to agree to, so this is lenient: a yes covers all that the agent had just described.
"""

from turn_envs.core.acts import Act, Report, asked_for
from turn_envs.core.transcript import Consent, Reply, key_of
from turn_envs.users.decide.matching import Matcher
from turn_envs.users.decide.memory import Thread
from turn_envs.users.decide.refusals import refused
from turn_envs.users.goal import Fact, Goal, Request
from turn_envs.users.listen.lexicon import lexicon_of
from turn_envs.users.listen.text import sentences
from turn_envs.users.speak.gist import (
    SENSES,
    actions_in,
    fits,
    has_reservation,
    key_words,
    overlap,
    says_yes,
    things_in,
)

_MOST = 0.75  # of a wording's key words


class ReplyReader:
    """Its fields are only ever replaced, so a shallow copy is a fork."""

    def __init__(self, goal: Goal) -> None:
        self.goal, self.requests = goal, goal.requests()
        self.firsts = [request for requests in goal.rounds for request in requests]
        self.raised: tuple[str, ...] = ()
        self.actions: frozenset[str] = frozenset()  # what the agent last described, and
        self.things: frozenset[str] = frozenset()  # what it has named since

    def read(self, acts: tuple[Act, ...], line: str, end: str) -> Reply:
        """What `line` amounts to, as the answer to a message with these acts."""
        matcher = Matcher(acts, [Thread(self.requests[key]) for key in self.raised], self.goal.vocabulary)
        self._note_description(matcher)
        voiced = [request for request in self._next() if self._is_voiced(request, line)]
        raised = tuple(request.key for request in voiced if request.key not in self.raised)
        self.raised += raised
        revised = tuple(first.key for first in self.firsts if first.revision and first.revision.key in raised)
        agreed, voided = self._answer(line, revised)
        holders = [("", self.goal.facts), *((key, self.requests[key].facts) for key in self.raised)]
        revealed = tuple((key, fact.topic) for key, facts in holders for fact in facts if _tells(fact, line))
        awaiting = tuple(request.key for request in voiced if request.question)
        dropped = tuple(t.request.key for t in refused(matcher.threads, matcher, False) if not t.request.fallback)
        return Reply(line, asked_for(acts), revealed, raised, awaiting, agreed, voided, dropped, end, acts=acts)

    def _note_description(self, matcher: Matcher) -> None:
        things = frozenset(thing for act in matcher.acts for thing in act.things)
        self.things = things if matcher.actions and things else self.things | things
        has_report = any(isinstance(act, Report) for act in matcher.acts)
        self.actions = matcher.actions or (frozenset() if has_report else self.actions)

    def _answer(self, line: str, revised: tuple[str, ...]) -> tuple[tuple[Consent, ...], tuple[str, ...]]:
        parts = [sentence.text for sentence in sentences(line)][:2] or [""]
        is_no = bool(revised or SENSES["no"].match(parts[0]))
        consents = [Consent(key_of(action), action, self.things) for action in sorted(self.actions)]
        consents += [
            Consent(key, request.action, self.things)
            for key in self.raised
            if (request := self.requests[key]).action in self.actions and request.targets & self.things
        ]
        if not is_no and not has_reservation(parts[0]) and any(map(says_yes, parts)):
            return tuple(consents), ()
        return (), (*revised, *(consent.request for consent in consents if is_no))

    def _next(self) -> list[Request]:
        later = [each for r in self.firsts if r.key in self.raised for each in r.successors]
        return [*self.firsts, *later]

    def _is_voiced(self, request: Request, line: str) -> bool:
        vocabulary = self.goal.vocabulary
        parts = [sentence.text for sentence in sentences(line)]
        is_offered = request.by_way_of in self.actions and request.targets & self.things
        if is_offered and any(map(says_yes, parts[:2])):
            return True
        if request.lead:  # it is much like the request that it follows, so only its own wording tells
            return any(overlap(sentences(each)[-1].text, part) >= 0.99 for each in request.lead for part in parts)
        if any(overlap(wording, part) >= _MOST for wording in request.wish for part in parts):
            named = set(things_in(request.wish[0], vocabulary))
            if not named or named & set(things_in(line, vocabulary)):
                return True
        if request.action:
            is_named = bool(request.targets.intersection(things_in(line, vocabulary)))
            return is_named and request.action in actions_in(line, vocabulary, loosely=self._is_due(request))
        if request.question:
            cues = [lexicon_of(vocabulary).quantities[name] for name in request.question.quantities]
            asking = [part for part in parts if SENSES["how_much"].search(part)]
            return any(self._is_due(request) or cue.search(part) for part in asking for cue in cues)
        return len(self._own_words(request) & key_words(line).keys()) >= (1 if self._is_due(request) else 3)

    def _is_due(self, request: Request) -> bool:
        """Whether all that the goal has before it has been brought up."""
        return all(first.key in self.raised for first in self.firsts[: self.firsts.index(request)])

    def _own_words(self, request: Request) -> set[str]:
        def all_words(each: Request) -> set[str]:
            texts = [*each.wish, *each.lead, each.label, *(fact.value for fact in each.facts)]
            return set(key_words(" ".join(texts), padded=True))

        return all_words(request).difference(*(all_words(r) for r in self.requests.values() if r is not request))


def _tells(fact: Fact, line: str) -> bool:
    if fact.given == "unknown":
        return False
    return overlap(fact.value, line) >= _MOST or fits(fact, line) or bool(fact.mistake and fact.mistake in line)
