"""Rules for the sums of money in a message, and for which way each is said to go."""

import re
from collections.abc import Iterator, Sequence
from typing import Literal

from turn_envs.core.acts import Price
from turn_envs.core.files import table_beside
from turn_envs.core.numbers import NUMBER, in_digits
from turn_envs.users.listen.lexicon import Lexicon
from turn_envs.users.listen.text import CUES, Sentence, any_of

Direction = Literal["", "charge", "refund"]
_CUES = {name: any_of(patterns) for name, patterns in table_beside(__package__, "prices.toml").items()}
_SUM_OF = "|".join(f"(?<={word} of )" for word in ("refund", "charge", "difference", "fee", "cost"))
_MONEY = re.compile(
    rf"(?:[$£€]|\busd) ?({NUMBER})|(?<![\w.,#])({NUMBER})[ -]?(?:(?:us )?dollars?\b|usd\b|bucks?\b|euros?\b|\$(?!\d))"
    rf"|(?:{_SUM_OF})({NUMBER})(?=[,;](?!\d)|\.?$| (?:to|on|will) )"
    r"|(?<![\w.,#])((?:\d{1,3},)?\d+\.\d\d)(?!\w|\.\d|[ -](?:[gm]b|[ap]m|mbps|gig|inch|oz|kg))"
)
_BOUNDARY = re.compile(r"[,;(+=|]| (?:and|or|plus|minus|less|but|so|while|instead of|against) | - ")
_SCALE = re.compile(r"(?:(\d{1,3}) ?(?:%|percent)|(half)|double|twice)(?: of)?(?: the| your| that)? $")
_THOUSANDS = re.compile(r"k\b| (?:thousand|grand)\b(?! total)")
_MAX_DIGITS = 15


def prices(sentences: Sequence[Sentence], lexicon: Lexicon) -> Iterator[Price]:
    texts = [CUES["figure_retracted"].sub(_without_figure, in_digits(sentence.text)) for sentence in sentences]
    for sentence, text, following in zip(sentences, texts, [*texts[1:], ""], strict=False):
        yield from _sums(sentence, text, following, lexicon)
        yield from _nothing(sentence, text, lexicon)


def _sums(sentence: Sentence, text: str, following: str, lexicon: Lexicon) -> Iterator[Price]:
    sums, gaps = list(_MONEY.finditer(text)), _MONEY.split(text)[:: _MONEY.groups + 1]
    if sums and _CUES["pointing_back"].match(following) and not _MONEY.search(following):  # "It goes to your card."
        gaps[-1] += f" {following}"
    for index, found in enumerate(sums):
        before = _parted(gaps[index])[1] if index else gaps[0]
        after = gaps[-1] if index == len(sums) - 1 else _parted(gaps[index + 1])[0]
        own, digits = f"{before}#{after}", "".join(filter(None, found.groups())).replace(",", "")
        if len(digits) > _MAX_DIGITS or _CUES["no_price"].search(own):
            continue
        value = float(digits) * _scale(before) * (1000 if _THOUSANDS.match(after) else 1)
        direction, is_per_unit = _direction(before, after), bool(_CUES["per_unit"].search(own))
        if value or (direction and not _CUES["only_a_fee"].search(own)):
            start, end = found.span() if text == sentence.text else (0, len(sentence.text))  # rewriting moves it
            names, ids = lexicon.things_in(own)
            yield Price(
                span=(sentence.start + start, sentence.start + end),
                names=names,
                ids=ids,
                value=value,
                direction=direction,
                is_whole=bool(_CUES["whole"].search(own)) and not is_per_unit,
                is_per_unit=is_per_unit,
            )


def _without_figure(negated: re.Match[str]) -> str:
    return re.sub(r"\$?[\d,.]+$", "that", negated[0])


def _scale(before: str) -> float:
    """As in "half of the $40"."""
    found = _SCALE.search(before)
    return 1 if not found else float(found[1]) / 100 if found[1] else 0.5 if found[2] else 2


def _parted(gap: str) -> tuple[str, str]:
    """The words between two sums: the first's, and the second's."""
    boundaries = list(_BOUNDARY.finditer(gap))
    return (gap[: boundaries[0].start()], gap[boundaries[-1].start() :]) if boundaries else ("", gap)


def _direction(before: str, after: str) -> Direction:
    """By the sum's own clause, or else by the rest of its words. Words for both directions leave it open."""
    near = f"{_BOUNDARY.split(before)[-1]}#{_BOUNDARY.split(after)[0]}"
    for words in (near, f"#{after}", f"{before}#"):
        words = _CUES["no_direction"].sub(" ", words)
        is_refund = bool(_CUES["refund"].search(words))
        is_charge = bool(_CUES["charge"].search(_CUES["refund"].sub(" ", words)))
        if is_refund or is_charge:
            return "" if is_refund and is_charge else "refund" if is_refund else "charge"
    return ""


def _nothing(sentence: Sentence, text: str, lexicon: Lexicon) -> Iterator[Price]:
    """As in "It's free", or "There is no refund"."""
    directions: list[Direction] = ["charge", "refund"]
    for direction in directions:
        found = _CUES[f"no_{direction}"].search(text) or _CUES["even"].search(text)
        if found and not _CUES["qualified"].search(text):
            said = [word for clause in sentence.clauses for word in clause.words if not _CUES["of_money"].match(word)]
            hits = lexicon.actions.search(said)
            actions = frozenset(name for name, each in hits.items() if any(hit.key.is_central for hit in each))
            yield Price(span=(sentence.start, sentence.end), value=0, direction=direction, actions=actions)
