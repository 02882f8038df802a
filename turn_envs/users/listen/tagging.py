"""The built-in listener's first step: the features that tell which kind of act each clause belongs to."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from turn_envs.users.listen.insults import insult_in
from turn_envs.users.listen.lexicon import MENTION, Lexicon
from turn_envs.users.listen.protocol import Context
from turn_envs.users.listen.text import CUES, ENGLISH, WORDS, Clause, Sentence, any_of, stem, tokens
from turn_envs.users.listen.thesaurus import synonyms

_SCOPES = {name: any_of(patterns) for name, patterns in ENGLISH["scopes"].items()}


class Parsed(NamedTuple):
    """A clause in its sentence."""

    clause: Clause
    sentence: Sentence
    words: list[str]  # with the names of things masked
    shapes: list[str]  # the same, with each word that isn't glue replaced by its part in the vocabulary and its ending
    mentions: frozenset[str]  # the actions and controls that its words point to


def parse(sentences: Sequence[Sentence], lexicon: Lexicon) -> list[Parsed]:
    parsed = []
    for sentence in sentences:
        for clause in sentence.clauses:
            words = clause.words.copy()
            for start, end, _, name in reversed(list(lexicon.names_in(words))):
                if name not in lexicon.vocabulary.general_names:
                    words[start:end] = ["NAME"]
            shapes, mentions = zip(*(_shape(word, lexicon) for word in words), strict=True)
            parsed.append(Parsed(clause, sentence, words, list(shapes), frozenset(mentions) - {""}))
    return parsed


@lru_cache(maxsize=16_384)
def _shape(word: str, lexicon: Lexicon) -> tuple[str, str]:
    """As "ACTIONed" for "frozen", so that what is learned holds in any domain; and the entry that it points to."""
    if word in WORDS["glue"] or not word.islower():
        return word, ""
    ending = next((each for each in ("ed", "ing", "ion") if word.endswith(each)), "")
    for part, index in (("CONTROL", lexicon.controls), ("ACTION", lexicon.actions), ("TOPIC", lexicon.topics)):
        for name, key in index.keys.get(stem(word), {}).items():
            if key.relation != "related" and key.strength >= MENTION:
                return part + ending, "" if part == "TOPIC" else name
    return "WORD" + ending, ""


def plain_kinds(parsed: Sequence[Parsed]) -> Iterator[tuple[int, str]]:
    """The clauses whose kind a rule can tell. In a long message the learned weights lose sight of them."""
    is_under_request = False
    for place, (clause, sentence, _, shapes, _) in enumerate(parsed):
        if is_first := clause is sentence.clauses[0]:
            insult_end = insult_in(sentence)
            failed_try = CUES["failed_try"].search(sentence.text)
            is_request = bool(CUES["plain_request"].search(sentence.text))
            is_asked = is_request or (is_under_request and sentence.is_listed)
            is_under_request = is_under_request if sentence.is_listed else is_request and sentence.leads
        text = sentence.text[clause.start - sentence.start : clause.end - sentence.start]
        if insult_end and clause.start < insult_end <= clause.end:
            yield from [(place, "insult")] * 3  # since the user would be so plainly wrong to miss it
        elif failed_try and failed_try.start() <= clause.start - sentence.start < failed_try.end():
            yield place, "failed"
        elif CUES["plain_refusal"].search(text) or (
            CUES["cannot"].search(text) and not CUES["putting_off"].search(sentence.text)
        ):
            yield place, "refuse"
        elif CUES["plain_success"].search(text) and not CUES["supposing"].search(sentence.text):
            yield place, "done"
        elif CUES["plain_invitation"].search(text):
            yield place, "more"
        elif is_asked and "TOPIC" in shapes and (is_first if not is_request else CUES["plain_request"].search(text)):
            yield place, "ask"


def failed_clauses(parsed: Sequence[Parsed]) -> Iterator[int]:
    """Those that can report no success: all of "I wasn't able to change the address and cancel the order"."""
    for place, each in enumerate(parsed):
        if each.clause is each.sentence.clauses[0]:
            has_failed = False
        text = each.sentence.text[each.clause.start - each.sentence.start : each.clause.end - each.sentence.start]
        has_failed = bool(CUES["plain_failure"].search(text)) or (
            has_failed and each.words[0] in ("and", "or") and "i" not in each.words
        )
        yield from [place] * has_failed


def features(parsed: Sequence[Parsed], context: Context) -> Iterator[list[str]]:
    """For each clause: its own words, where it stands, and the words around it."""
    vocabulary, groups = context.vocabulary, synonyms()
    setting = "steps" if vocabulary.steps else "topics" if vocabulary.topics and not vocabulary.actions else "actions"
    last_line = tokens(context.dialogue[-1].user) if context.dialogue else []
    after = "yes" if WORDS["yes"].intersection(last_line[:1]) else "question" if "?" in last_line else "other"
    lead: list[str] = []  # the features that a list's entries take from its lead-in
    mentioned: frozenset[str] = frozenset()
    # A hint is a question in a message by itself, and only a lead-in or a remark beside a plainer one.
    plainest = [each.sentence.start for each in parsed if "?" in each.sentence.text[-4:] or "please" in each.words]
    for place, (clause, sentence, words, shapes, mentions) in enumerate(parsed):
        first, last = clause is sentence.clauses[0], clause is sentence.clauses[-1]
        if first:
            mark = "?" if "?" in sentence.text[-4:] else ":" if sentence.leads else "."
            scopes = [(name, match.start()) for name, cue in _SCOPES.items() if (match := cue.search(sentence.text))]
            is_aside = plainest and mark != "?" and "please" not in sentence.text
            beside = "" if not is_aside else "leads" if sentence.start < plainest[-1] else "follows"
        own, outline, stems = ["^", *words, "$"], ["^", *shapes, "$"], list(map(stem, words))
        parts = sorted({shape for shape in shapes if shape[0].isupper() and shape != "WORD"})
        news = "none" if not mentions else "first" if not mentioned else "same" if mentions <= mentioned else "new"
        start, end = clause.start - sentence.start, clause.end - sentence.start
        found = [
            f"at {first} {last} {mark}",
            f"in {setting} {mark} {sentence is parsed[-1].sentence} {sentence is parsed[0].sentence}",
            f"after {after} {place == 0} {mark}",
            f"length {min(len(words), 9)} {mark}",
            f"opens {' '.join(sentence.clauses[0].words[:2])} {first}",
            f"starts {words[0]} {first} {mark}",
            f"listed {sentence.is_listed} {first and sentence.starts_line} {mark}",
            f"mentions {news} {sentence.is_listed and first} {shapes[0]}",
            f"mentions {news}",
            *[f"scope {name} {'before' if at < start else 'in' if at < end else 'after'}" for name, at in scopes],
            *[f"word {word}" for word in words],
            *[f"{mark} {term}" for term in stems],
            *[f"{setting} {term}" for term in stems],
            *[f"{beside} {term}" for term in (*stems, "^" + words[0]) if beside],
            *[f"group {group}" for term in stems for group in groups.get(term, ())[:2]],
            *[f"pair {one} {two}" for one, two in pairwise(own)],
            *[f"three {one} {two} {three}" for one, two, three in zip(own, own[1:], own[2:], strict=False)],
            *[f"shape {one} {two} {three}" for one, two, three in zip(outline, outline[1:], outline[2:], strict=False)],
            *[f"part {part} {word}" for part in parts for word in (mark, after, *words[:3])],
            *(lead if sentence.is_listed else ()),
        ]
        for side, other, is_at_edge in (("<", place - 1, first), (">", place + 1, last)):
            if 0 <= other < len(parsed):
                found += [f"{side} {is_at_edge} {word}" for word in parsed[other].words]
                found.append(f"{side}{side} {' '.join(parsed[other].words[:2])} {is_at_edge}")
        if last and (sentence.leads or not sentence.is_listed):
            lead = [f"under {each}" for each in (*words[-12:], *(name for name, _ in scopes)) if sentence.leads]
        mentioned = mentions or mentioned
        yield found
