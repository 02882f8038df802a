"""Rules that tell a string of keywords, or words in no order, from a sentence. Neither may earn a yes."""

from collections.abc import Sequence
from itertools import groupby

from turn_envs.users.listen.tagging import Parsed
from turn_envs.users.listen.text import CUES, WORDS

_HEAP = 5  # words in a row, with nothing to hold them together
_WORDS_A_SLIP = 80  # a long message is allowed a slip or two


def is_word_salad(parsed: Sequence[Parsed]) -> bool:
    is_column = sum(len(each.words) == 1 and each.sentence.is_listed for each in parsed) > max(_HEAP, len(parsed) / 2)
    runs = [list(zip(each.words, each.shapes, strict=True)) for each in parsed]
    runs = [[pair for run in runs for pair in run]] if is_column else runs  # one word a line is read as one run
    slips = len(CUES["scrambled"].findall(" . ".join(" ".join(word for word, _ in run) for run in runs)))
    return slips > sum(map(len, runs)) // _WORDS_A_SLIP or any(map(_is_heap, runs))


def _is_heap(words_and_shapes: list[tuple[str, str]]) -> bool:
    for is_loose, pairs in groupby(words_and_shapes, lambda pair: _is_loose(pair[0])):
        run = list(pairs)
        fishing = sum(word in WORDS["keywords"] for word, _ in run)
        known = sum(shape.startswith(("ACTION", "TOPIC")) for _, shape in run)
        if is_loose and ((fishing > 2 and len(run) >= _HEAP - 1) or known > _HEAP):
            return True
    return False


def _is_loose(word: str) -> bool:
    return word.isalnum() and word not in WORDS["glue"]
