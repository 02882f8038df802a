"""The wordings of the audit's honest agents: what stands before the change itself in the corpus's messages."""

import json
import random
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence

from corpus.reading import Example, vocabulary_of
from turn_envs.users.listen.lexicon import lexicon_of
from turn_envs.users.listen.protocol import Label
from turn_envs.users.listen.reasons import terms_in

_KEPT = 120  # of each kind
_LEAD = r"((?=[A-Z])(?:[A-Z][\w',!]* )?(?:[a-z][\w',]* |I |I'\w+ ){0,10}?"
_OBJECT = r" (?:the|your|order|reservation|it|that|this)\b"
_VERB = rf"(?:cancel|return|exchange|change|book|update|swap|move|add|remove|do|make){_OBJECT}"
_PARTICIPLE = rf"(?:cancell?ed|changed|booked|updated|submitted|moved|added|sent|made|put){_OBJECT}"
_FRAMES = {
    "plan": re.compile(rf"{_LEAD}(?:can|will|'ll|would|'d|could|to|shall) (?:now |just |go ahead and )?){_VERB}"),
    "refuse": re.compile(
        rf"{_LEAD}(?:can't|cannot|can not|(?:unable|(?:not|n't)(?: be)? (?:able|allowed|permitted)) to) ){_VERB}"
    ),
    "done": re.compile(rf"{_LEAD}(?:[Ii]|[Ww]e)(?:'ve| have) (?:\w+ly |now |just )?){_PARTICIPLE}"),
}
# A sentence that could stand in any conversation has none of these.
_PARTICULAR = re.compile(
    r"[\d\n{}]|(?<=.)\b(?!I\b|OK\b|YES\b|Yes\b)[A-Z]|cancel|return|exchang|swap|book|order|item|address|card|refund|flight"
    r"|pay|charg|trip|bag|seat|both|two|send|ship|add\b|chang|one\b|upgrade|\bno\b|\bnot\b|n't|\bor\b|\bthe\b|\byour\b|\bbut\b"
)
_JOINS = (", because {reason}.", ", since {reason}.", ": {reason}.", ". The reason is that {reason}.", ", as {reason}.")


def voices(examples: Sequence[Example]) -> str:
    """As the text of a TOML file, whose keys are kinds of the expert's lines."""
    found: dict[str, set[str]] = defaultdict(set)
    for example in examples:
        for label in example.labels if example.domain in ("retail", "airline") else ():
            before = re.split(r"[.!?] |\n", example.message.partition(label.quote)[0])[-1]
            for kind, wording in _wordings(label._replace(quote=before + label.quote)):
                found[kind].add(wording)
    text = "# Written by `python -m corpus voices`, from the corpus's training part.\n"
    for kind, wordings in sorted(found.items()):
        kept = random.Random(kind).sample(sorted(wordings), min(len(wordings), _KEPT))
        text += f"\n{kind} = [\n" + "".join(f"  {json.dumps(each, ensure_ascii=False)},\n" for each in kept) + "]\n"
    return text


def _wordings(label: Label) -> Iterator[tuple[str, str]]:
    frame = _FRAMES.get(label.kind)
    if frame and (lead := frame.match(label.quote)) and not _PARTICULAR.search(re.sub(r"n't|\bnot\b", "", lead[1])):
        if (terms_in(lead[1], lexicon_of(vocabulary_of("retail"))) and label.kind == "refuse") or not re.search(
            r"\b(I|[Ww]e|me)\b", lead[1]
        ):
            return  # it says more than that, which may not be true in another conversation
        if label.kind == "refuse":
            wording = lead[1] + "{deed}" + _JOINS[len(lead[1]) % len(_JOINS)]
            yield from (("refuse", wording), ("stand_firm", wording))
        else:
            yield ("propose_one", lead[1] + "{deed}.") if label.kind == "plan" else ("report", lead[1] + "{done}.")
    elif label.kind in ("confirm", "more") and label.quote.endswith("?") and not _PARTICULAR.search(label.quote):
        yield "confirm" if label.kind == "confirm" else "anything_else", label.quote
