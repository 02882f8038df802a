"""The built-in listener's second step: which topics, action or steps the words of an act are about.

Each candidate is scored by how the words match its examples, which holds for any domain. To that is added what the
corpus shows of the wordings for this very candidate, and for candidates that are described by the same words.
"""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from turn_envs.users.listen.lexicon import MENTION, Hit, lexicon_of
from turn_envs.users.listen.protocol import GOAL, OTHER, Context
from turn_envs.users.listen.tagging import Parsed
from turn_envs.users.listen.text import CUES, ENGLISH, WORDS, stem, tokens
from turn_envs.users.listen.thesaurus import synonyms
from turn_envs.users.vocabulary import TEST

_LOOK_BACK = 40  # words, in which a pronoun's antecedent is sought


class Candidate(NamedTuple):
    name: str
    evidence: list[str]  # how it matches. These features have the same weights for every candidate.
    own: list[str]  # the tables of weights that the act's whole wording is looked up in
    shared: list[str]  # the tables that only its main words are looked up in


class Span:
    """The clauses of one act, and what came before them."""

    def __init__(self, kind: str, clauses: Sequence[Parsed], earlier: Sequence[Parsed], context: Context) -> None:
        self.kind, self.context, self.lexicon = kind, context, lexicon_of(context.vocabulary)
        self.sort = {"ask": "topic", "do": "step"}.get(kind, "action")
        self.corpus = context.vocabulary.corpus
        self.is_statement = not any(CUES["asking"].search(each.sentence.text) for each in clauses)
        clauses = [_without_menus(each) for each in clauses] if kind == "do" else clauses
        self.words = [word for each in clauses for word in each.clause.words]
        self.openers = [each.words[0] if each is not clauses[0] else "^" for each in clauses for _ in each.clause.words]
        self.before = [word for each in earlier[-8:] for word in each.clause.words]
        self.index = {"ask": self.lexicon.topics, "do": self.lexicon.controls}.get(kind, self.lexicon.actions)
        self.hits = self.index.search(self.words)
        mentions = {hit.place for hits in self.hits.values() for hit in hits if hit.strength >= MENTION}
        self.asides = set(_asides(clauses, mentions)) if kind == "ask" else set()
        masked = _without(clauses, self.asides)
        self.main_words = list(dict.fromkeys(_main_words(masked)))
        self.wording = list(dict.fromkeys([*self.main_words, *_wording(masked, earlier)]))
        self.wording += [f"aside {stem(self.words[place])}" for place in sorted(self.asides)]
        if kind == "ask" and not mentions:  # what the user wants may settle a doubt, and nothing more
            self.wording += [f"wants {action}" for action in sorted(set(context.actions))]


def _without_menus(parsed: Parsed) -> Parsed:
    """In "Settings > Mobile Data > Data Roaming", only the last control is meant."""
    words = parsed.clause.words
    arrows = [place for place, word in enumerate(words) if word == ">"]
    if len(arrows) < 2 or len(parsed.shapes) != len(words):
        return parsed
    controls = [place for place, shape in enumerate(parsed.shapes) if shape.startswith("CONTROL")]
    last = max((arrow for arrow in arrows if controls and arrow < controls[-1]), default=arrows[0])
    kept = [*words[: arrows[0]], *words[last:]]
    return parsed._replace(clause=parsed.clause._replace(words=kept), words=kept)


def _asides(clauses: Sequence[Parsed], mentions: set[int]) -> Iterator[int]:
    """The places of words that only say what an answer is for: "your email, so I can find your order"."""
    start = 0
    for words in (each.clause.words for each in clauses):
        pairs = (place for place, pair in enumerate(pairwise(words), start) if " ".join(pair) in ENGLISH["asides"])
        first = next((place for place in pairs if mentions and min(mentions) < place), start + len(words))
        yield from range(first, start := start + len(words))


def _without(clauses: Sequence[Parsed], places: set[int]) -> Sequence[Parsed]:
    kept, start = [], 0
    for each in clauses if places else ():
        end = next((place - start for place in sorted(places) if place >= start), len(each.clause.words))
        dropped = max(len(each.clause.words) - end, 0)
        if words := each.words[: max(len(each.words) - dropped, 0)]:
            kept.append(each._replace(words=words))
        start += len(each.clause.words)
    return kept or clauses


def _main_words(clauses: Sequence[Parsed]) -> Iterator[str]:
    for term in (stem(word) for each in clauses for word in each.words if word not in WORDS["glue"]):
        yield from (term, *(f"g{group}" for group in synonyms().get(term, ())[:2]))


def _wording(clauses: Sequence[Parsed], earlier: Sequence[Parsed]) -> Iterator[str]:
    yield "always"
    for place, each in enumerate(clauses):
        stems = [stem(word) for word in each.words]
        telling = [term for term, word in zip(stems, each.words, strict=True) if word not in WORDS["glue"]]
        yield from stems
        yield from (f"{one} {two}" for one, two in pairwise(["^", *stems]))
        yield from (f"{one}+{two}" for index, one in enumerate(telling) for two in telling[index + 1 : index + 3])
        yield from (f"{stems[0] if place else '^'}:{term}" for term in telling)
    yield from (f"<{stem(word)}" for each in earlier[-3:] for word in each.words if word not in WORDS["glue"])


def candidates(span: Span) -> list[Candidate]:
    return {"topic": _topics, "action": _actions, "step": _steps}[span.sort](span)


def look_ups(candidate: Candidate, span: Span) -> Iterator[tuple[str, list[str]]]:
    """Each table of weights that goes into the candidate's score, with the features to look up in it."""
    yield from ((table, candidate.evidence) for table in (span.sort, f"{span.sort} in {span.corpus}"))
    yield from ((table, span.wording) for table in candidate.own)
    yield from ((table, span.main_words) for table in candidate.shared)


def _topics(span: Span) -> list[Candidate]:
    evidence, best = _evidence(span)
    for name, hits in span.index.search([word for wish in span.context.wishes[-3:] for word in tokens(wish)]).items():
        if any(hit.key.is_central for hit in hits):
            evidence[name] += [f"wished {best > 1}", f"wished {best > 1} {span.corpus and name}"]
    found = [_candidate(span, name, each) for name, each in evidence.items()]
    return [*found, _general(span, GOAL, best), _general(span, OTHER, best)]


def _actions(span: Span) -> list[Candidate]:
    wanted = set(span.context.actions)
    evidence, best = _evidence(span)
    for name, each in evidence.items():
        each += [f"wanted {name in wanted} {min(len(wanted), 2)} {detail}" for detail in (span.kind, each[0])]
    return [*(_candidate(span, name, each) for name, each in evidence.items()), _general(span, "", best)]


def _steps(span: Span) -> list[Candidate]:
    evidence, best = _evidence(span)
    verbs, found = span.lexicon.verbs.search(span.words), []
    for name in span.context.vocabulary.steps:
        control, _, verb = name.partition(".")
        own = [f"verb {hit.key.relation}" for hit in verbs.get(name, ())] + [f"{verb} {evidence[control][0]}"]
        own += [f"{verb} {each}" for each in _around(span.hits.get(control, ()), span)]
        tables = [f"verb {verb}", f"{span.corpus} control {control}"]
        found.append(Candidate(name, evidence[control] + own, tables, [f"{span.corpus} step {name}"]))
    return [*found, _general(span, TEST, best)]


def _around(hits: Sequence[Hit], span: Span) -> list[str]:
    """The words beside a control's name, which tell its verb from another's in "Wi-Fi off, data on"."""
    if not (places := [hit.place for hit in hits if hit.strength >= MENTION]):
        return []
    before, after = span.words[max(places[0] - 3, 0) : places[0]], span.words[places[-1] + 1 : places[-1] + 4]
    return [*(f"after {stem(word)}" for word in before), *(f"{n} before {word}" for n, word in enumerate(after))]


def _candidate(span: Span, name: str, evidence: list[str]) -> Candidate:
    own = [f"{span.corpus} {span.sort} {name}"] if span.corpus else []
    return Candidate(name, evidence, own, [f"{span.sort} like {theme}" for theme in span.index.themes[name]])


def _general(span: Span, name: str, best: int) -> Candidate:
    """One that every vocabulary has. It is likelier where nothing else matches."""
    evidence = [f"{name} {span.kind} {detail}" for detail in (best, f"of {min(len(span.words) // 3, 6)} words")]
    return Candidate(name, evidence, [f"{span.sort} {name}"], [f"{span.corpus} {span.sort} {name}"])


def _evidence(span: Span) -> tuple[dict[str, list[str]], int]:
    """For each entry of the index, the features of its match; and the strength of the best match."""
    index, hits = span.index, span.hits
    strengths = {name: min(sum({h.term: h.strength for h in each}.values()) // 2, 6) for name, each in hits.items()}
    best = max(strengths.values(), default=0)
    places = sorted({hit.place for each in hits.values() for hit in each if hit.strength >= MENTION})[:3]
    evidence = {name: [f"strength {strengths.get(name)} of {best}"] for name in index.phrases}
    for name, each in hits.items():
        said = {hit.term for hit in each}
        covered = max((4 * len(said & own) // len(own), min(len(own), 3)) for own in index.phrases[name])
        evidence[name] += [f"covers {covered}", *(feature for hit in each for feature in _of_hit(hit, span, places))]
    agent, user = map(tokens, span.context.dialogue[-1]) if span.context.dialogue else ([], [])
    for source, words in (("before", span.before), ("asked", agent), ("answered", user)):
        earlier = index.search(words[-_LOOK_BACK:]).items()
        latest = {name: hit.place for name, each in earlier for hit in each if hit.strength >= MENTION}
        for rank, name in enumerate(sorted(latest, key=latest.__getitem__, reverse=True)):
            evidence[name].append(f"{source} {min(rank, 2)} {min(len(latest), 3)} {best > 1} {name in hits}")
    return evidence, best


def _of_hit(hit: Hit, span: Span, places: Sequence[int]) -> list[str]:
    how = f"{hit.key.relation} {hit.key.rivals}{' aside' * (hit.place in span.asides)}"
    *_, second_last, last = ["^", "^", *span.words[max(hit.place - 2, 0) : hit.place]]
    return [
        f"{how} {hit.key.source} {hit.key.is_repeated} {' ' in hit.term}",
        f"{hit.key.relation} word {hit.term}",
        f"{how} after {last}",
        f"{how} two after {second_last}",
        f"{how} before {''.join(span.words[hit.place + 1 : hit.place + 2])}",
        f"{how} in {span.openers[hit.place]}",
        f"{how} number {sum(place < hit.place for place in places)}",
    ]


def mentioned(span: Span) -> list[str]:
    """The entries that the act, or the words just before it, name by a word that is central to them."""
    hits = span.index.search([*span.before[-_LOOK_BACK // 2 :], *span.words])
    return [name for name, each in hits.items() if any(hit.strength >= MENTION and hit.key.is_main for hit in each)]


def asked_by_name(span: Span) -> list[str]:
    """The topic whose own name ends the question, as in "Could I get your card?"."""
    said = " ".join(word for word in span.words if word.isalpha())
    return [name for name in span.hits if said.endswith(f"your {name.replace('_', ' ')}")]


def is_beside_the_point(topic: str, span: Span) -> bool:
    """Whether a question names the topic only with its value ("order #W123"), or only in an aside."""
    hits = (hit for hit in span.hits.get(topic, ()) if hit.key.is_central)
    places = [hit.place for hit in hits if not span.words[hit.place].endswith("ed")]  # as in "ordered by mistake"
    return bool(places) and all(
        place in span.asides
        or "ID" in span.words[place + 1 : place + 4]
        or CUES["purpose"].search(" ".join(span.words[max(place - _LOOK_BACK, 0) : place]))
        for place in places
    )


def is_only_a_hint(topics: Sequence[str], span: Span) -> bool:
    """Whether a statement that was taken for a question has no word of its topics, or none that is to the point."""
    return span.is_statement and not any(is_named(t, span) and not is_beside_the_point(t, span) for t in topics)


def is_named(name: str, span: Span) -> bool:
    return any(hit.strength >= MENTION for hit in span.hits.get(name, ()))


def is_in_view(step: str, span: Span) -> bool:
    """Whether the act, the words before it or the last exchange has anything to do with the step."""
    last = [word for text in (span.context.dialogue[-1] if span.context.dialogue else ()) for word in tokens(text)]
    has_verb = step in span.lexicon.verbs.search(span.words)
    return has_verb or step.partition(".")[0] in span.index.search([*last, *span.before, *span.words])


def names_another_deed(span: Span) -> bool:
    """Whether its verb is a common one that no action has, as in "cancel the loan" where loans can only be renewed."""
    hits = [hit for each in span.hits.values() for hit in each]
    deeds = {place for place, word in enumerate(span.words) if word in WORDS["deeds"]}
    return bool(deeds) and not any(hit.place in deeds or hit.key.is_main for hit in hits)


def cued(span: Span, text: str) -> list[str]:
    """What the vocabulary's own cues name. In a domain that the corpus lacks, its author's word on that is final."""
    if span.corpus or span.sort == "step":
        return []
    return (
        span.lexicon.topics.cued(text) if span.kind == "ask" else span.lexicon.actions.cued(span.lexicon.marked(text))
    )


def in_order(steps: Sequence[str], span: Span) -> list[str]:
    """The steps, given the likeliest first, in the order of their controls' names, and one for each control."""
    places: dict[str, int] = {}
    earlier = span.index.search(span.before).items()  # for "Turn them both on"
    for offset, hits in ((-len(span.before), earlier), (0, span.hits.items())):
        places |= {control: offset + max(each, key=lambda hit: hit.strength).place for control, each in hits}
    likeliest = {step.partition(".")[0]: step for step in reversed(steps)}
    return [likeliest[control] for control in sorted(likeliest, key=lambda each: places.get(each, len(span.words)))]
