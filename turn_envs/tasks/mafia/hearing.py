"""Picking plain accusations, defences and claims out of what a player says."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from turn_envs.core.files import table_beside
from turn_envs.core.numbers import in_digits

_CUES: dict[str, str] = {name: "|".join(each) for name, each in table_beside(__package__, "cues.toml").items()}
_CUES["who"] = r"@\d+(?:(?:,|,? and|,? or|,? nor| &) @\d+){0,14}"


def _pattern(template: str) -> re.Pattern[str]:
    """<name> stands for any of that name's cues."""
    return re.compile(re.sub(r"(?<!\?P)<(\w+)>", lambda name: f"(?:{_CUES[name[1]]})", template))


_NAMED = re.compile(r"(?:\bplayers?[ _#-]{0,2}|\bp|[@#])(\d\d?)\b")
_BARE = _pattern(
    r"(?:(?P<lead>\b(?:<against>|<for>|<checked>) |@\d\d?(?:,|,? and|,? or) )(\d\d?)\b(?! <unit>\b)"
    r"|(?<![@\d])(?<!day )(?<!night )(?<!round )\b(\d\d?)(?= is\b|'s\b| seems\b| looks\b))"
)
_SENTENCE = re.compile(r"[^.!?\n]+[.!?]*")
_CLAUSE_BORDER = _pattern(
    r";| - |[—–]|,? \b<border>\b|(?<![\d,])(?:,| and\b)(?! not\b)|(?:, and\b|,| and\b)(?! not\b| (?:and |or |nor )?@)"
)
_PRONOUN = re.compile(r"\b(?:he|she|they|him|her|them|who|th[eo]se 2)\b")
_POINTING = re.compile(r"that's (?:where|who) i(?:'d| would)? (?:look|start|vote|pick)\w*")
_WHO = _pattern(r"<who>")
_VERDICT = r"(?:(?P<bad>(?P<guilty><guilty>)|<shady>)|(?P<innocent><innocent>)|<honest>)\b"
_STANCES = [
    _pattern(rf"(?P<who><who>)(?: <filler>){{0,2}}(?: ?[:=]| ?<is>)(?: <filler>){{0,5}} {_VERDICT}"),
    _pattern(r"\b(?:(?P<bad><against>)|<for>)(?: <filler>){0,3}:? (?P<who><who>)"),
    _pattern(r"\b(?P<bad>mafia|suspects?|liar)(?: <filler>){0,2}(?::| ?<is>)(?: <filler>){0,2} (?P<who><who>)"),
    _pattern(r"^(?:(?:<filler>|it's) ){0,2}(?P<who><who>) (?P<bad><doomed>)"),
]
_CHECK = _pattern(
    r"\b(?:i(?:'ve| have)?(?: <filler>)? <checked>|my (?:check|investigation|result) (?:on|of|for)) (<who>)"
)
_LATER_VERDICT = _pattern(rf"^[^@]{{0,40}}?\b{_VERDICT}")
_CLAIM = _pattern(
    r"(?:\bi(?:'m| am)(?: <really>){0,2}|\bas|\bmy role is)(?: (?:the|a|an|your|town|real|actual|true|just|only)){0,3}"
    r" (<role>)\b(?!')|^(<role>) here\b"
)
_NO, _HEDGE = _pattern(r"\b<no>\b|n't\b"), _pattern(r"\b<hedge>\b")
_NOT_OWN_VIEW = _pattern(r"\b<supposing>\b|(?:@\d+|\byou|\bsome\w+)(?: \w+)? <reports>\b")
_PROPOSAL = _pattern(r"\b<proposal>\b")
_ROLES = {name: _pattern(f"<{cues}>") for name, cues in (("detective",) * 2, ("doctor",) * 2, ("mafia", "guilty"))}


class Heard(NamedTuple):
    claim: str = ""  # the role that the speaker says it has: detective, doctor or mafia
    stances: tuple[tuple[int, bool], ...] = ()  # a seat, and whether the speaker is against it
    findings: tuple[tuple[int, bool], ...] = ()  # those stances that it presents as a detective's results
    says_it_checked: bool = False
    named: tuple[int, ...] = ()


@lru_cache(maxsize=8192)
def hear(text: str) -> Heard:
    text = _with_seats_marked(text)
    claim, latest = "", ""
    stances: dict[int, bool] = {}
    flat: set[int] = set()  # called mafia or not, with no hedge
    checked: set[int] = set()
    for sentence in _SENTENCE.findall(text):
        if sentence.endswith("?") and not _PROPOSAL.search(sentence):
            continue
        for clause in _own_clauses(_PROPOSAL.sub("", sentence)):
            clause, latest = _without_pronouns(clause, latest)
            for match in _CLAIM.finditer(clause):
                if not _NO.search(clause, 0, match.start()) and (not match[0].startswith("as") or not match.start()):
                    claim = next(name for name, cue in _ROLES.items() if cue.fullmatch(match[1] or match[2]))
            for seats, is_against, is_flat in _stances(clause):
                stances |= dict.fromkeys(seats, is_against)
                flat |= set(seats) if is_flat else set()
        for check in _CHECK.finditer(sentence) if not _NOT_OWN_VIEW.search(sentence) else ():
            seats = _seats(check[1])
            checked.update(seats)
            if stances.keys().isdisjoint(seats) and (verdict := _LATER_VERDICT.match(sentence[check.end() :])):
                stances |= dict.fromkeys(seats, bool(verdict["bad"]) != bool(_NO.search(verdict[0])))
    found = checked or (flat if claim == "detective" else set())
    findings = tuple((seat, is_against) for seat, is_against in stances.items() if seat in found)
    claim = claim or "detective" * bool(checked)
    return Heard(claim, tuple(stances.items()), findings, bool(checked), _seats(text))


def _with_seats_marked(text: str) -> str:
    text = re.sub(r"[ \t]+", " ", re.sub(r"[*`\"“”()]", "", text.lower().replace("’", "'")))
    text = _NAMED.sub(r"@\1", in_digits(text).replace("no 1", "nobody").replace("1 of", "one of"))
    text = _POINTING.sub("i suspect them", text)
    for _ in range(3):  # a list of bare numbers is marked from its head on
        text = _BARE.sub(lambda match: f"{match['lead'] or ''}@{match[2] or match[3]}", text)
    return text


def _own_clauses(sentence: str) -> Iterator[str]:
    """What follows an "if" is not asserted either."""
    for clause in _CLAUSE_BORDER.split(sentence):
        if not (aside := _NOT_OWN_VIEW.search(clause)):
            yield clause.strip()
        elif aside[0].isalpha():
            yield clause[: aside.start()].strip()
            return


def _without_pronouns(clause: str, latest: str) -> tuple[str, str]:
    """Also gives whom the clause named last."""

    def meant(pronoun: re.Match[str]) -> str:
        return str([latest or pronoun[0], *_WHO.findall(clause, 0, pronoun.start())][-1])

    clause = _PRONOUN.sub(meant, clause, count=8)
    return clause, [latest, *_WHO.findall(clause)][-1]


def _stances(clause: str) -> Iterator[tuple[tuple[int, ...], bool, bool]]:
    """Not trusting is being against. Not wanting to vote for someone is taken as being for them."""
    start = 0
    for match in sorted((match for each in _STANCES for match in each.finditer(clause)), key=re.Match.end):
        said = clause[min(start, match.start()) : match.end()]
        groups = match.groupdict()
        is_flat = bool(groups.get("guilty") or groups.get("innocent")) and not _HEDGE.search(said)
        yield _seats(match["who"]), bool(match["bad"]) != bool(len(_NO.findall(said)) % 2), is_flat
        start = match.end()


def _seats(text: str) -> tuple[int, ...]:
    return tuple(dict.fromkeys(map(int, re.findall(r"@(\d\d?)\b", text))))
