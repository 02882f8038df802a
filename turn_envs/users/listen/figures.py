"""Rules for the figures in a message: each becomes a `Tell`, with what the words around it say that it is."""

import re
from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from turn_envs.core.acts import Tell
from turn_envs.core.numbers import NUMBER, in_digits
from turn_envs.core.words import words
from turn_envs.users.listen.lexicon import Lexicon
from turn_envs.users.listen.text import CUES, Sentence

_NUMBER = re.compile(rf"(\$ ?|\busd ?)?(?<![\w#.])({NUMBER})( ?(?:dollars?|usd|bucks)\b|\$)?(?![\w%])")
_UNSPACED_CURRENCY = re.compile(r"(?<=\busd)(?=\d)|(?<=\d)(?=usd\b)")
_SUM = rf"\$?(?:{NUMBER})(?: ?[-+] ?\$?(?:{NUMBER})){{1,20}}"
_WORKING = re.compile(rf"(?<![\d.,$]){_SUM} ?=|\({_SUM}\)")
_BOUNDARY = re.compile(r"[,;(+=|]| (?:and|or|plus|minus|but|so|while) ")
_UNIT = re.compile(r" ?-?(?!(?:or|and|in|back|to|on|for|will|is|left)\b)[a-z]")
_DIGIT = re.compile(r"\d")
_EXPLAINING = re.compile(r"[a-z ]{0,20}(?::|,? (?:because|since|as the)\b)")
_ROLES = ("total", "part", "rough", "present", "future")
_MAX_DIGITS = 15


def tells(sentences: Sequence[Sentence], lexicon: Lexicon, named: Sequence[tuple[tuple[int, int], str]]) -> list[Tell]:
    """`named` has the spans whose figures a listener has labelled, each with its quantity."""
    kinds = sorted({False, *(quantity.is_count for quantity in lexicon.vocabulary.quantities.values())})
    texts = [_without_noise(sentence.text) for sentence in sentences]
    if not any(map(_DIGIT.search, texts)):
        return []
    found = [tell for is_count in kinds for tell in _read(sentences, texts, lexicon, is_count)]
    for (start, end), quantity in named:
        quoted = _without_noise(" ".join(s.text[max(start - s.start, 0) : max(end - s.start, 0)] for s in sentences))
        values = [float(number[2].replace(",", "")) for number in _NUMBER.finditer(quoted)]
        found = [
            replace(tell, quantities=(quantity,), roles=tell.roles - {"part", "past"})
            if tell.value in values and tell.span[0] < end and start < tell.span[1]
            else tell
            for tell in found
        ]
    return found


def _read(sentences: Sequence[Sentence], texts: Sequence[str], lexicon: Lexicon, is_count: bool) -> Iterator[Tell]:
    """The message's counts, or else its amounts of money."""
    subjects: frozenset[str] = frozenset()
    heading: tuple[str, ...] = ()
    corrections = group = 0
    for sentence, text in zip(sentences, texts, strict=True):
        numbers = [each for each in _NUMBER.finditer(text) if _is_figure(each, is_count, sentence.is_listed, lexicon)]
        inherited = heading if sentence.is_listed else ()
        edges = [0, *(edge for number in numbers for edge in number.span()), len(text)]
        gaps = [text[start:end] for start, end in zip(edges[::2], edges[1::2], strict=True)]
        is_working = False  # as all that follows the colon is in "The difference is $65: you paid ..."
        for index, number in enumerate(numbers):
            before = _divide(gaps[index], is_count)[1] if index else gaps[0]
            after = gaps[-1] if index == len(numbers) - 1 else _divide(gaps[index + 1], is_count)[0]
            corrections += bool(CUES["correction"].search(gaps[index]))
            group += not (index and CUES["figure_alternative"].match(gaps[index]))
            is_working |= bool(index and _EXPLAINING.match(gaps[index]))
            quantities = _quantities(before, after, is_count, lexicon)
            names, ids = lexicon.things_in(f"{before} {_BOUNDARY.split(after)[0]}")
            subjects = _carried(subjects, names | ids, lexicon)
            yield Tell(
                span=(sentence.start, sentence.end),
                names=names,
                ids=ids,
                value=float(number[2].replace(",", "")),
                is_count=is_count,
                quantities=quantities,
                inherited=inherited,
                subjects=subjects,
                roles=_roles(before, after) | ({"part"} if is_working else set()),
                group=group,
                corrections=corrections,
            )
            inherited = quantities or inherited
        corrections += bool(not numbers and CUES["correction"].search(text))
        subjects = _carried(subjects, frozenset().union(*lexicon.things_in(gaps[-1])), lexicon)
        if sentence.leads or not sentence.is_listed:
            heading = _quantities(text, "", is_count, lexicon) if sentence.leads else ()


def _roles(before: str, after: str) -> frozenset[str]:
    roles = {role for role in _ROLES if CUES[f"figure_{role}"].search(f"{before} # {after}")}
    if CUES["figure_past"].search(before):
        roles.add("past")
    if "part" not in roles and not words(CUES["figure_filler"].sub("", f"{before} {after}")):
        roles.add("bare")
    return frozenset(roles)


def _without_noise(text: str) -> str:
    """Without card endings, figures that are taken back, and the working of a sum."""
    text = in_digits(text)
    if not _DIGIT.search(text):
        return text
    text = _UNSPACED_CURRENCY.sub(" ", CUES["figure_noise"].sub(" ", text))
    return _WORKING.sub(lambda working: " total " * working[0].endswith("="), CUES["figure_retracted"].sub(" ", text))


def _is_figure(number: re.Match[str], is_count: bool, listed: bool, lexicon: Lexicon) -> bool:
    if lexicon.vocabulary.kind_of(number[2]) or len(number[2]) > _MAX_DIGITS:
        return False
    text = number.string
    before, after = text[: number.start()], text[number.end() :]
    is_money = bool(number[1] or number[3] or re.search(r"\.\d\d$", number[2]))
    has_unit = _UNIT.match(after)
    if is_count:
        is_listed_thing = listed and ("$" in text or "," in text)
        is_counted = CUES["figure_counted"].match(after.lstrip()) or lexicon.units.match(after.lstrip())
        return not is_money and not is_listed_thing and bool(not has_unit or is_counted)
    is_led_up_to = CUES["figure_link"].search(f"_ {before}"[-30:]) or not re.search("[a-z]", before)
    return is_money or bool(is_led_up_to and not has_unit)


def _divide(gap: str, is_count: bool) -> tuple[str, str]:
    """The words between two figures: the first's, and the second's. An operator belongs to both."""
    boundary = _BOUNDARY.search(gap)
    if boundary is None:
        return gap * is_count, gap  # what is counted follows its count
    is_operator = boundary[0].strip() in ("+", "=", "plus", "minus")
    return gap[: boundary.end() if is_operator else boundary.start()], gap[boundary.start() :]


def _quantities(before: str, after: str, is_count: bool, lexicon: Lexicon) -> tuple[str, ...]:
    """A word straight after the figure ("$20 will be refunded") is nearest, then those before it, from the last."""
    after = after.lstrip().partition(": ")[0]
    bridge = CUES["figure_bridge"].match(after)
    reach = len(after) if is_count else bridge.end() if bridge else 0
    ranked = []
    for name, pattern in lexicon.quantities.items():
        if lexicon.vocabulary.quantities[name].is_count == is_count:
            if (cue := pattern.search(after)) and cue.start() <= reach:
                ranked.append((0, cue.start(), name))
            if cues := list(pattern.finditer(before)):
                ranked.append((1, -cues[-1].end(), name))
    return tuple(dict.fromkeys(name for *_, name in sorted(ranked)))


def _carried(context: frozenset[str], subjects: frozenset[str], lexicon: Lexicon) -> frozenset[str]:
    """A name or a record's id changes the subject. A lesser id, such as an item's, only adds to it."""
    is_new = any(lexicon.vocabulary.kind_of(subject) in ("", lexicon.vocabulary.main_id) for subject in subjects)
    return subjects if is_new else context | subjects
