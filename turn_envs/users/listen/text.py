"""Cutting a message into sentences and clauses, whatever markup it came in. Offsets stay those of the message."""

import re
from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

from turn_envs.core.files import table_beside

ENGLISH = table_beside(__package__, "english.toml")
WORDS = {name: frozenset(listed.split()) for name, listed in ENGLISH["words"].items()}
_SPELLINGS = {word: meant.split() for word, meant in ENGLISH["spellings"].items()}
_PLAIN = str.maketrans("’‘“”‑–−\xa0\u202f\t\rİ*`•→➡", "''\"\"---    i  \n>>")
# JSON's punctuation, and the key of a string that is a whole sentence
_JSON = re.compile(r'"\w+": *(?="[^"\n]{30})|\\n|", *(?="\w+":)|[{}\[\]]|(?<=[a-z])_(?=\w*":)|\\(?=")')
_SNAKE_CASE = re.compile(r"(?<![\w@.])[a-z]{1,20}(?:_[a-z]{1,20}){1,5}(?![\w@]|\.\w)")  # a parameter, and not an id
_BULLET = re.compile(r" *(?:[-|✅✔✓]|\(?(?:\d{1,2}|[a-f])[.)](?= ))")
_SENTENCE = re.compile(
    r"""\S.{0,600}?(?:(?<!\be\.g)(?<!\bi\.e)(?<!\bapt)(?<!\bst)(?<!\bm[rs])(?<!\bmrs)(?<!\bno(?=\. #?\w*\d))"""
    r"""[.?!…]+["')]*(?= (?!\(y))|(?<=\w )[☀-➿🌀-🫿]+(?= +\w)|$)|\S.{600}"""
)
_TOKEN = re.compile(
    r"(?P<EMAIL>(?<![\w.+-])[\w.+-]{1,64}@[\w.-]*\w)|(?P<MONEY>[$£€] ?\d[\d,]*(?:\.\d+)?)"
    r"|(?P<word>(?:re-|e-|wi-|ship-|to-)?[a-z]+(?:'[a-z]+)?(?!\w)|[2-5]g\b)"
    r"|(?P<NUMBER>\d{1,4}(?:[.,:]\d+)?(?:st|nd|rd|th|gb|am|pm)?(?![\w-]))|(?P<ID>\w+(?:-\d+)*)"
    r"""|(?P<pause>[,;:—]| -+ )|(?P<sign>[?!.()"|>/=])"""
)
_CONTRACTIONS = {"ll": "will", "ve": "have", "re": "are", "m": "am", "d": "would"}
_ENDING = re.compile(r"(?<=...)(?:ations?|ings?|ments?|als?|ied|ies|ed|es|(?<![su])s|ly|e|y)$")


class Clause(NamedTuple):
    """A stretch between two pauses or joining words. It is the unit that the built-in listener labels."""

    start: int
    end: int
    words: list[str]  # with contractions spelled out, and each id, amount and number replaced by its kind


class Sentence(NamedTuple):
    start: int
    text: str  # in lower case
    is_listed: bool
    starts_line: bool
    clauses: list[Clause]

    @property
    def end(self) -> int:
        return self.start + len(self.text)

    @property
    def leads(self) -> bool:
        """Whether it introduces what follows."""
        return self.text.endswith(":")


def any_of(patterns: Iterable[str]) -> re.Pattern[str]:
    """A pattern for any of these, from the start of a word or a sign."""
    return re.compile(rf"(?<!\w)(?:{'|'.join(patterns) or '(?!)'})", re.ASCII)


CUES = {name: any_of(patterns) for name, patterns in ENGLISH["cues"].items()}


def plain(message: str) -> str:
    """The message in lower case, with its markup blanked out. Each character keeps its place."""
    text = message.translate(_PLAIN).lower()
    if text.lstrip().startswith(("{", "json")):
        text = _JSON.sub(lambda found: (" " if found[0] in "_\\" else "\n").ljust(len(found[0])), text)
    return _SNAKE_CASE.sub(lambda name: name[0].replace("_", " "), text.replace("\\n", "\n "))


@lru_cache(maxsize=64)  # the listener and the rules both read each message
def sentences(message: str) -> list[Sentence]:
    found, start, is_under_lead = [], 0, False
    for line in plain(message).split("\n"):
        bullet = _BULLET.match(line)
        is_starred = message[start : start + len(line)].lstrip().startswith("* ") or message[start - 1 : start] == "•"
        is_entry = is_under_lead and len(line) < 60 and not line.rstrip().endswith((".", "?"))
        for place, each in enumerate(_SENTENCE.finditer(line.rstrip(), bullet.end() if bullet else 0)):
            if clauses := _clauses(each[0], start + each.start()):
                is_listed = bool(bullet) or is_starred or is_entry
                found.append(Sentence(start + each.start(), each[0], is_listed, place == 0, clauses))
                is_under_lead = is_listed or found[-1].leads
        start += len(line) + 1
    return found


def _clauses(sentence: str, offset: int) -> list[Clause]:
    clauses: list[Clause] = []
    words: list[str] = []
    start, has_word = 0, False
    for token in _TOKEN.finditer(sentence):
        kind, text = str(token.lastgroup), token[0]
        if kind in ("pause", "sign"):
            words.append("-" if text[0] in " —" else text)
            continue
        is_joint = text in WORDS["joints"] and words[-1:] != ["and"]
        if has_word and (is_joint or words[-1] in (",", ";", ":", "-")):
            clauses.append(Clause(offset + start, offset + token.start(), words))
            words, start = [], token.start()
        words += _spelled_out(text) if kind == "word" else [kind]
        has_word = True
    return [*clauses, Clause(offset + start, offset + len(sentence), words)] if has_word else []


def _spelled_out(word: str) -> list[str]:
    if word in _SPELLINGS:
        return list(_SPELLINGS[word])
    if word.endswith("n't"):
        return [*word[:-3].split(), "not"]
    base, _, ending = word.replace("-", "").partition("'")
    return [base, _CONTRACTIONS.get(ending, "'s")] if ending else [base]


def tokens(text: str) -> list[str]:
    return [word for sentence in sentences(text) for clause in sentence.clauses for word in clause.words]


@lru_cache(maxsize=16_384)
def stem(word: str) -> str:
    """What a word's inflections share. A library's stemmer may change, and the weights were learned with this one."""
    base = _ENDING.sub("", ENGLISH["irregular"].get(word, word))
    base = base.removesuffix("e") if len(base) > 3 else base
    return base[:-1] if len(base) > 3 and base[-1] == base[-2] else base
