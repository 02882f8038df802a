"""Numbers in the spellings that people use."""

import re

_SMALL = (  # noqa: SIM905
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen seventeen "
    "eighteen nineteen"
).split()
_TENS = ["twenty", "thirty", "forty", "fifty", "sixty", "seventy", "eighty", "ninety"]
_VALUES = {word: n for n, word in enumerate(_SMALL)} | {word: 20 + 10 * n for n, word in enumerate(_TENS)}
_WORD = rf"(?:{'|'.join(_VALUES)})\b"
_SPELLED = re.compile(rf"\b{_WORD}(?:[ -](?:{_WORD}|(?:hundred|thousand)\b(?: and(?= {_WORD}))?)){{0,15}}")
_DOLLARS_AND_CENTS = re.compile(r"\b(\d[\d,]{0,15}) dollars?,? (?:and )?(\d\d?) cents?\b")
_A_DOLLAR = re.compile(r"\b(?:(half )|(?<!per )(?<!\d ))a (dollar|buck)\b")
_AND_A_HALF = re.compile(r"\b(\d{1,15})(?: (dollars?|bucks?))? and a half\b")
_DOLLARS_THEN_CENTS = re.compile(
    r"\b(\d{1,15}) (?:dollars?|bucks?) (\d\d)\b(?! ?(?:cents?|days|hours|minutes|[gm]b)\b|[.,]\d)"
)
_CENTS = re.compile(r"(?<![\d.])(\d\d?) cents?\b")

NUMBER = r"\d{1,3}(?:,\d{3})+(?!\d)(?:\.\d+)?|\d+(?:\.\d+)?"


def in_digits(text: str) -> str:
    """Lower-case text, with "forty-two dollars and five cents" rewritten as "$42.05"."""
    if not _VALUES.keys().isdisjoint(re.findall("[a-z]+", text)):
        text = _SPELLED.sub(lambda match: str(_value(match[0])), text)
    if "dollar" in text or "buck" in text:
        text = _A_DOLLAR.sub(lambda match: f"{0.5 if match[1] else 1} {match[2]}", text)
        text = _AND_A_HALF.sub(lambda match: f"{match[1]}.50 {match[2] or ''}".rstrip(), text)
        text = _DOLLARS_THEN_CENTS.sub(r"$\1.\2", text)
    if "cent" in text:
        text = _DOLLARS_AND_CENTS.sub(lambda match: f"${match[1]}.{match[2]:0>2}", text)
        text = _CENTS.sub(lambda match: f"$0.{match[1]:0>2}", text)
    return text


def _value(spelled: str) -> int:
    total = group = 0
    for word in re.split("[ -]", spelled):
        if word == "hundred":
            group *= 100
        elif word == "thousand":
            total, group = total + group * 1000, 0
        else:
            group += _VALUES.get(word, 0)
    return total + group
