"""The guards that need no model: on a line's form, and on its ids, figures and names, to the letter."""

import re

from turn_envs.core.numbers import in_digits
from turn_envs.core.words import as_heard
from turn_envs.users.listen.text import sentences
from turn_envs.users.speak.chat import FAULTS
from turn_envs.users.speak.gist import SENSES, plain, says_yes, things_in
from turn_envs.users.vocabulary import Vocabulary

_MARKUP = re.compile(r"</?\w[^<>@]*>|[{}]|\[[^\]]*\]|###|[\x00-\x08\x0b-\x1f\x7f-\x9f]|_{2,}")
_STUTTER = re.compile(r"\b([a-z]{4,}(?: [a-z]+){0,3})[,.]?[ -]\1\b[,.]?[ -]\1\b")
_PARROTED = 8  # words
# An email, an address on the web, a file's name, or a mix of letters and digits that is no figure with its unit
_ID = re.compile(
    r"(?<![\w.+-])(?:[\w.+-]{1,80}@[\w-]+(?:\.[\w-]+)*|(?:https?://|www\.)\S*[\w/]|\w+_[\w.]*\w|\d{5,}(?![\d.,]\d|\w)"
    r"|(?!\d+(?:st|nd|rd|th|am|pm|[kmg]b?|ml|oz|w|x|l)\b)(?=\w*\d)(?=\w*[a-z])\w{5,})"
)
_FIGURE = re.compile(r"\d+(?:\.\d+)?|(?<=\d) ?p\.?m\b|\b(?:hundred|thousand|million|dozen)")
_NO_COUNT = re.compile(r"\b(?:one|two)\b(?![ -](?:hundred|thousand|dollar))|(?<=\d):00|(?<=\d),(?=\d{3}\b)")
_NAME = re.compile(r"(?<=[a-z\d,] )[A-Z][A-Za-z]{2,}(?:-[A-Z]\w*)*")
_QUOTATION = re.compile(r'"([^"]+)"|`([^`]+)`')


def fault_in_form(line: str, agent_said: str, excused: str) -> str:
    """`excused` is text whose turns of phrase the user may share, such as what it was told to say."""
    if not any(map(str.isalnum, line)):
        return FAULTS["empty"]
    if any(mark not in excused for mark in _MARKUP.findall(line)):
        return FAULTS["markup"]
    text, excused = plain(line), plain(excused)
    if _STUTTER.search(text) and not _STUTTER.search(excused):
        return FAULTS["stutter"]
    for sense in ("reasoning", "agent"):
        if any(found[0] not in excused for found in SENSES[sense].finditer(text)):
            return FAULTS[sense]
    heard = as_heard(line)
    is_parroted = heard.count(" ") + 1 >= _PARROTED and heard in as_heard(agent_said) and heard not in as_heard(excused)
    return FAULTS["agent"] if is_parroted else ""


def fault_in_yes(line: str, *, is_due: bool, gives_fact: bool) -> str:
    """All that is checked of a line's meaning where no model reads it back, since an agent acts on a yes."""
    has_yes = any(says_yes(sentence.text) for sentence in sentences(line))
    if is_due:
        return "" if has_yes else FAULTS["no_yes"]
    is_only_polite = gives_fact and not SENSES["consent"].search(plain(line))  # as in "Sure, it's ..."
    return FAULTS["yes"] if has_yes and not is_only_polite else ""


def left_out(content: str, line: str, *, is_prose: bool = False) -> str:
    """An id, a figure, a name or a quotation of the content that the line lacks. Prose starts with a capital anyway."""
    said, figures = f" {as_heard(line)} ", figures_in(line, with_counts=True)
    is_name = not is_prose and content.istitle()
    missing = [each for each in ids_in(content) if each not in ids_in(line)]
    missing += [each for each in figures_in(content) if each not in figures]
    missing += [each for each in (content.split() if is_name else names_in(content)) if as_heard(each) not in said]
    quotations = [first or second for first, second in _QUOTATION.findall(content)] if is_prose else []
    return next(iter([*missing, *(each for each in quotations if each not in line.replace("’", "'"))]), "")


def invented(line: str, given: str, vocabulary: Vocabulary) -> str:
    """An id, a figure or a name in the line that is not among those `given`."""
    found = [each for each in ids_in(line) if each not in ids_in(given)]
    found += [each for each in figures_in(line) if each not in figures_in(given, with_counts=True)]
    found += unknown_names(line, given)
    things = set(things_in(line, vocabulary)) - set(things_in(given, vocabulary)) - vocabulary.general_names
    return next(iter([*found, *sorted(each for each in things if not vocabulary.kind_of(each))]), "")


def ids_in(text: str) -> list[str]:
    return _ID.findall(text.lower())


def figures_in(text: str, *, with_counts: bool = False) -> list[str]:
    """In digits, without those inside ids. "One" and "two" are so often no figures that they count only if asked to."""
    text = _ID.sub(" ", text.lower())
    text = _NO_COUNT.sub(lambda found: found[0] if with_counts and found[0].isalpha() else "", text)
    figures = _FIGURE.findall(in_digits(text))
    return ["pm" if "p" in each else each.rstrip("0").rstrip(".") if "." in each else each for each in figures]


def names_in(text: str) -> list[str]:
    return _NAME.findall(text)


def unknown_names(line: str, given: str) -> list[str]:
    known = re.sub(r"\W", "", given.lower())
    return [each for each in names_in(line) if re.sub(r"\W|s$", "", each.lower()) not in known and not each.isupper()]
