"""What one sentence asks for. A topic's word counts only in the part of the sentence that makes a request."""

import re

from msgspec import Struct

from turn_envs.users.english import CUES
from turn_envs.users.vocabulary import Vocabulary

CONFIRMATION, ANYTHING_ELSE, HOW_CAN_I_HELP, NOTHING = "confirmation", "anything_else", "how_can_i_help", "nothing"

_LONG = 60  # characters. A longer statement asks for something only if it turns to the listener.
_EXAMPLES = re.compile(r"\((?:e\.g|i\.e|for example|such as|like|if|for|it|i|this|note|starts)\b[^)]*\)?")
_FILLED_FIELD = re.compile(
    r"[^:?]{0,45}: *(?!\(|please|either|which|what|do |would |your (?:first|full|email))\S[^?]*$"
)
_SECOND_QUESTION = re.compile(
    r"(?:,| - ?|;) +and (?:if so,? )?"
    r"(?=(?:is|are|do|would|shall|should|can|could|may) (?:i|you|it|that|the|there)\b|wh(?:at|ich|ere)|how )"
)
_END_OF_HEAD = re.compile(r"[(:]| (?:that|which|where|if|so) |(?<=\w) you\b")
_BEFORE_THE_YES = re.compile(
    r"(.*?\b(?:provide|specify|share|tell me|choose|which|what|confirm the)\b.*?)(?:\band\b|\bthen\b|,) "
    r"(?:\w+ ){0,3}(?:confirm|reply|if you|whether)"
)


class Asks(Struct, frozen=True, gc=False):
    labels: tuple[str, ...] = ()
    is_request: bool = False
    points_back: bool = False  # it asks for "those details"


def read_asks(text: str, vocabulary: Vocabulary) -> Asks:
    """A sentence that joins two questions is read as two."""
    questions = _SECOND_QUESTION.split(text) if "?" in text else [text]
    if len(questions) == 1:
        return _read_one(text, vocabulary)
    each = [_read_one(f"{question.rstrip('?')}?", vocabulary) for question in questions]
    return Asks(tuple(label for asks in each for label in asks.labels), True)


def _read_one(text: str, vocabulary: Vocabulary) -> Asks:
    if len(text) > _LONG and "?" not in text and not CUES["addresses_you"].search(text):
        return Asks()
    request = CUES["request"].search(text)
    is_question = "?" in text or text.rstrip(".!").endswith("please") or bool(CUES["bare_question"].match(text))
    if (
        not is_question
        and CUES["later"].match(text)
        and not (request and request[0].startswith(("please", "let", "tell")))
    ):
        return Asks((CONFIRMATION,) if CUES["confirmation"].match(text) else ())
    labels = [label for label in (ANYTHING_ELSE, HOW_CAN_I_HELP) if CUES[label].search(text)]
    span = text[request.start() :] if request else text if is_question else ""
    if purpose := CUES["purpose"].search(span, 6):
        span = span[: purpose.start()] + "".join(span[purpose.end() :].partition(":")[1:]) * is_question
    topics = topics_in(span, vocabulary)
    if request and not topics and CUES["if_you_have"].match(text):
        topics = topics_in(text[: request.start()], vocabulary)
    if not span and CUES["would_do"].search(text) and not CUES["negation"].search(text):
        topics = topics_in(text, vocabulary)
    if not topics and not labels and _offers_a_choice(span, vocabulary):
        labels.append(HOW_CAN_I_HELP)
    elif _wants_a_yes(text, span, topics, labels):
        labels.append(CONFIRMATION)
        topics = topics_in(_beside_the_yes(span), vocabulary)
    return Asks((*topics, *labels), bool(span), bool(span and not topics and CUES["points_back"].search(span)))


def topics_in(span: str, vocabulary: Vocabulary) -> tuple[str, ...]:
    if not span:
        return ()
    span = _EXAMPLES.sub("", span)
    return tuple(
        name
        for name, topic in vocabulary.topics.items()
        if topic.cue.search(span) and topic.cue.search(topic.masks.sub("_", span))
    )


def topics_of_fragment(text: str, vocabulary: Vocabulary) -> tuple[str, ...]:
    """What "your zip code" asks for, in a list or alone. "Zip code: 12345" and "the zip code matches" ask nothing."""
    head = _END_OF_HEAD.split(text)[0]
    if _FILLED_FIELD.match(text) or CUES["statement"].search(head):
        return ()
    return topics_in(text, vocabulary)


def _offers_a_choice(span: str, vocabulary: Vocabulary) -> bool:
    """Between kinds of action, as in "Would you like to return it or exchange it?"."""
    if " or " not in span or "confirm" in span or not CUES["preference"].search(span):
        return False
    first, _, second = span.partition(" or ")
    one, other = vocabulary.verb.search(first), vocabulary.verb.search(" ".join(second.split()[:7]))
    return bool(one and other and one[0][:4] != other[0][:4])


def _wants_a_yes(text: str, span: str, topics: tuple[str, ...], labels: list[str]) -> bool:
    if span and CUES["confirm_that"].search(span):
        return True
    for cue in CUES["confirmation"].finditer(text):
        before, after = text[: cue.start()], text[cue.start() :]
        # "Which card should I use?" and "Should I use the card or PayPal?" want a choice.
        is_open = not cue[0].endswith("?") and CUES["open_question"].search(before.rpartition(" and ")[2][-45:])
        is_either = topics and " or " in after and not re.search(r"proceed (?!with the refund to)|yes\b", after)
        is_condition = before.endswith("if ") and not CUES["answer_me"].search(text)
        is_offer_of_help = labels and re.match(r"\w+ (?:i|you like me to) (?:help|assist|do)", after)
        if not (is_open or is_either or is_condition or is_offer_of_help):
            return True
    return bool(span and not topics and not labels and CUES["confirm"].search(span))


def _beside_the_yes(span: str) -> str:
    """What else a request for a yes asks. The details that it recites are not being asked for."""
    before, after = _BEFORE_THE_YES.match(span), CUES["further_request"].search(span)
    return f"{before[1] if before else ''} {span[after.start() :] if after else ''}".strip()
