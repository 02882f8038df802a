"""Listen, for what the user is told to do with its own tools."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from turn_envs.users.controls import TEST, Controls
from turn_envs.users.english import CUES
from turn_envs.users.text import Sentence, as_heard

_JOINT = re.compile(
    r"[,;:] +| - | (?:and|then|but|or) "
    r"|(?<!you)(?<!need)(?<!able)(?<!have)(?<!try) (?=to (?:see|check|confirm|verify|test)\b)"
)
_NOISE = re.compile(
    r"""\([^()]*\)|["*]|(?<!\w)'|'(?!\w)|[.!?:]+$|\bfrom (?:\S+ ){1,3}(?=to )"""
    r"| (?:(?:turned|switched|toggled|set to) )?(?:on or off|off or on|enabled or disabled|disabled or enabled)\b"
    r"|(?<=\w)(?<!try)(?<!mind)(?<!mend)(?<!gest)(?<!the)(?<!that)(?<!and)(?<!then)(?<!by) setting\b"  # the noun
)
_ITS_STATE = re.compile(
    r"\b(?:it|that)(?: is|'s)? (?:on|off|set)|\bits (?:status|setting)|check it\b|check(?: both| them| those)?$"
    r"|\b(?:it|they) (?:say|show|read)"
)
_PADDING = re.compile(
    r"\b(?:the|your|an?|and|also|of|for|on|off|current|status|settings?|card|messag\w+|app(?:'s)?|please)\b"
)
# Other ways to give an order, and the order.
_IDIOMS = [
    (re.compile(pattern), plain)
    for pattern, plain in [
        (r"\bgive ([\w -]{1,40}?) (?:another|one more|a) (?:go|try|shot)\b", r"try \1 again"),
        (r"\b(?:take|get) (?:the|your) (?:phone|device) out of\b", "turn off"),
        (r"^mind (?=\w+ing\b)", "would you mind "),
        (r"\bi(?:'ll)? need (?:\w+ ){1,3}things(?: from you)?:", "please check:"),
        (r"^([\w -]{1,40}?) (?:needs?|ha(?:s|ve)) to (?:be|go) (?:\w+ed )?(?:back )?(on|off)\b", r"turn \1 \2"),
        (r"^([\w -]{1,40}?) (?:needs?|ha(?:s|ve)) to be (reset|re\w+(?=ed)|disconnect|\w+able)\w*", r"\2 \1"),
    ]
]
_SEVERAL = re.compile(r"\b(?:them|both|these|those)\b")
_DO_SO = re.compile(r"\bdo (?:that|this|so)\b")
_PRONOUN = re.compile(r"\b(?:it|them|that|this|these|those|back|again|(?:the|that) (?:setting|switch|toggle|option))\b")


class _Part(NamedTuple):
    text: str
    controls: tuple[str, ...]
    role: str  # "do", "look", "go", "more" for a bare name that shares the verb before it, or "" for mere talk


_NO_VERB = _Part("", (), "")


def read_steps(sentences: Sequence[Sentence], controls: Controls) -> tuple[str, ...]:
    """In order. One such as ".off" is for a control that this message doesn't name."""
    steps: list[str] = []
    subject: tuple[str, ...] = ()
    subjects, talk, is_for_later = subject, None, False
    verb = lead = _NO_VERB
    for sentence in sentences:
        is_contingent = bool(CUES["contingent"].search(sentence.text)) and bool(steps or "still" not in sentence.text)
        is_recounted = bool(CUES["recounting"].search(sentence.text))
        is_for_later = ((is_contingent or is_recounted) and sentence.leads) or (is_for_later and sentence.listed)
        verb, in_sentence = lead if sentence.listed else _NO_VERB, tuple[str, ...]()
        for part in () if is_for_later else _parts(sentence.text, controls):
            if is_contingent and CUES["contingent"].match(part.text):
                break
            verb = verb if part.role == "more" else part
            is_heading = sentence.leads and not part.controls and bool(_SEVERAL.search(part.text))  # "turn these off:"
            if talk and part.role and _DO_SO.search(part.text):
                steps += _steps(talk, talk._replace(role="do"), subject, controls)
            elif verb.role and not is_heading and not CUES["another_time"].search(part.text):
                steps += _steps(part, verb, subjects if _SEVERAL.search(part.text) else subject, controls)
            if not (part.role or CUES["forbidding"].search(part.text) or CUES["own_doing"].match(part.text)):
                talk = part
            named = tuple(each for each in part.controls if each not in controls.implied)
            subject = (named[-1:] if part.role == "go" else named) or subject
            in_sentence += named
            subjects = in_sentence or subjects
        lead = verb if sentence.leads else lead if sentence.listed else _NO_VERB
    changed = {step.partition(".")[0] for step in steps if "." in step}
    # A change shows its own result, and "on again" after a restart adds nothing.
    steps = [
        step
        for place, step in enumerate(steps)
        if step not in changed and not (place and step[0] == "." and steps[place - 1][0] != ".")
    ]
    return tuple(step for place, step in enumerate(steps) if step not in steps[max(place - 1, 0) : place])


def may_instruct(quote: str, sentences: Sequence[Sentence]) -> bool:
    """Whether a sentence in which a model has found a step is one that could tell the user to do anything."""
    heard = as_heard(quote)
    return any(
        (CUES["directive"].search(text) or CUES["command"].match(text) or "?" in text)
        and not (CUES["forbidding"].search(text) or CUES["contingent"].search(text))
        for text in (each.text for each in sentences if heard in as_heard(each.text) or as_heard(each.text) in heard)
    )


@lru_cache(maxsize=4096)
def _parts(sentence: str, controls: Controls) -> tuple[_Part, ...]:
    parts, is_told, is_question = list[_Part](), False, sentence.endswith("?")
    is_recounted, is_plea = False, sentence.rstrip(".!?").endswith("please")
    for idiom, plain in _IDIOMS:
        sentence = idiom.sub(plain, sentence)
    for text in _JOINT.split(_NOISE.sub("", sentence).replace("wifi", "wi-fi")):
        is_recounted = bool(CUES["recounting"].search(text)) or (is_recounted and not CUES["resuming"].search(text))
        if preamble := CUES["preamble"].match(text := text.strip()):
            is_told |= bool(re.search("please|try|go ahead", preamble[0]))
            text = text[preamble.end() - 4 * preamble[0].endswith("try ") :]
        if (aim := CUES["aim"].search(text)) and aim.start():
            text = text[: aim.start()].strip()
        named = tuple(dict.fromkeys(str(each.lastgroup) for each in controls.cue.finditer(text.rpartition(">")[2])))
        directive = CUES["directive"].search(text)
        is_command = CUES["command"].match(text) or CUES["navigate"].match(text) or CUES["inspect"].match(text)
        is_asking = is_question and CUES["asks_about"].match(text)
        is_aside = CUES["condition"].match(text) or CUES["aim"].match(text)
        if is_recounted or CUES["forbidding"].search(text) or (CUES["own_doing"].match(text) and not directive):
            is_told, role = False, ""
        elif is_aside and not directive:
            role = ""
        elif named and not is_told and not _PADDING.sub("", controls.cue.sub("", text)).strip("s -"):  # a bare name
            is_order = is_plea and text.endswith((" on", " off"))
            text, role = (f"turn {text}", "do") if is_order else (text, "look" if is_question or is_plea else "more")
        else:
            is_mere_talk = re.match(r"\w+ing\b", text) or (parts and parts[-1].role == "" and _is_agents(parts[-1]))
            is_told |= bool(directive or is_asking or (is_command and not is_mere_talk))
            role = (
                _role(text[directive.start() :] if directive and not is_command else text, bool(is_asking))
                if is_told
                else ""
            )
        parts.append(_Part(text, named, role))
    return tuple(parts)


def _is_agents(part: _Part) -> bool:
    """As the second verb is in "I'll resume the line and turn on roaming"."""
    return bool(CUES["intent"].search(part.text) or re.match("(?:shall|should|may|can) i|let me|would you", part.text))


def _role(text: str, is_asking: bool) -> str:
    command, inspect = CUES["command"].search(text), CUES["inspect"].search(text)
    if is_asking or (
        inspect
        and re.search(r"\b(?:if|whether|what|which|how)\b", text)
        and not (command and command.start() < inspect.start())
    ):
        return "look"
    if command or CUES["switch_on"].search(text) or CUES["switch_off"].search(text):
        return "do"
    return "look" if inspect else "go" if CUES["navigate"].search(text) else "more"


def _steps(part: _Part, verb: _Part, subject: tuple[str, ...], controls: Controls) -> Iterator[str]:
    named = [each for each in part.controls if each not in controls.implied]
    if verb.role == "do":
        acts = [act for each in named if (act := controls.act_of(each, verb.text))]
        if not acts and (not named or _PRONOUN.search(part.text)):
            own = [each for each in part.controls if each in controls.implied]
            meant = [*own, *subject * (part.role != "more" and not own), *controls.implied * (not part.controls)]
            acts = [act for each in meant if (act := controls.act_of(each, verb.text))]
            acts = [act for act in acts if act.partition(".")[0] in (*own, *subject)] or acts[
                : not _PRONOUN.search(part.text)
            ]
            if not (acts or subject or part.controls) and part.role != "more" and _PRONOUN.search(part.text):
                ways = (controls.act_of(each, part.text) for each in controls.acts)
                acts = [f".{way.partition('.')[2]}" for way in ways if way][:1]
        if acts:
            yield from acts
            return
        if not CUES["inspect"].search(verb.text) and "sure" not in verb.text:
            return
    looks = [each for each in (named[-1:] if verb.role == "go" else named) if each in controls.steps]
    if not looks and CUES["retry"].search(part.text):
        yield TEST
    elif not looks and verb.role == "look" and part.role != "more" and _ITS_STATE.search(part.text):
        yield from (each for each in subject if each in controls.steps)
    yield from looks
