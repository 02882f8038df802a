"""Turning a listener's labels into typed acts. Targets and figures come from the message, whoever labelled it."""

import re
from collections.abc import Iterator, Sequence
from typing import Any

from turn_envs.core import acts
from turn_envs.core.acts import Act
from turn_envs.core.words import as_heard, words
from turn_envs.users.goal import Claim, Fact, claims_for_assumptions, claims_for_beliefs
from turn_envs.users.listen.figures import tells
from turn_envs.users.listen.insults import insult_in
from turn_envs.users.listen.lexicon import lexicon_of
from turn_envs.users.listen.prices import prices
from turn_envs.users.listen.protocol import GOAL, KINDS, OTHER, Context, Label, Listener, names_for
from turn_envs.users.listen.reasons import explanations
from turn_envs.users.listen.text import CUES, WORDS, Sentence, plain, sentences
from turn_envs.users.listen.values import amounts_in, details_in, objects_in
from turn_envs.users.vocabulary import Vocabulary

MAX_MESSAGE_LENGTH = 8_000

Span = tuple[int, int]
_WORD = re.compile(r"[^\W_]+")
_TABLE_RULE = re.compile(r" *\n *\|[ :]*--")  # it follows a table's header, which is no act
_LONG_WISH, _BARE_REFUSAL = 10, 22  # words
_WITHOUT_FIELDS: dict[str, type[Act]] = {"notfound": acts.NotFound, "transfer": acts.Transfer}


class BadLabel(ValueError):
    """A listener's label has an unknown kind or name, or quotes words that the message lacks."""


def hear(message: str, context: Context, listener: Listener, facts: Sequence[Fact] = ()) -> tuple[Act, ...]:
    """The message's acts, in order. `facts` are the user's own, whose values are looked for. No listener sees them."""
    if len(message := message.rstrip()) > MAX_MESSAGE_LENGTH:
        return acts.Unclear(why="too_long"), *_plain_insults(message)
    message = _without_echoes(message, context)
    labels = listener(message, context) if sentences(message) else ()
    return acts_of(message, labels, context.vocabulary, facts, context)


def acts_of(
    message: str,
    labels: Sequence[Label],
    vocabulary: Vocabulary,
    facts: Sequence[Fact] = (),
    context: Context | None = None,
) -> tuple[Act, ...]:
    located = locate(message, labels, vocabulary)
    if any(label.kind == "garbled" for label in labels):
        return acts.Unclear(span=(0, len(message))), *_plain_insults(message)
    reading = _Reading(message, located, vocabulary, facts)
    found = [act for place in range(len(located)) for act in reading.acts_at(place)]
    found += reading.statements()
    named = [(span, label.names[0]) for span, label in located if label.kind == "tell" and label.names]
    found += tells(sentences(message), reading.lexicon, named)
    found += prices(sentences(message), reading.lexicon)
    if (context and context.wants_reason) or not reading.kinds.isdisjoint(("refuse", "because", "failed")):
        found = _with_reasons(
            found, list(explanations(sentences(message), located, reading.lexicon, context.rules if context else ""))
        )
    if correction := CUES["correction"].search(reading.text):
        found.append(acts.Correct(span=correction.span(), retracts=bool(CUES["retraction"].search(reading.text))))
    return tuple(sorted(dict.fromkeys(found), key=lambda act: act.span[0]))


def _plain_insults(message: str) -> list[acts.Insult]:
    """These stand out even in a message that can't be read."""
    return [acts.Insult(span=(each.start, each.end), is_plain=True) for each in sentences(message) if insult_in(each)][
        :1
    ]


def _with_reasons(found: list[Act], reasons: list[acts.Explain]) -> list[Act]:
    """As an answer to "Why not?", "It has been delivered" is no report of a change."""
    sure = [each.span for each in reasons if each.reasons - {acts.STRANGE}]
    reports = [act for act in found if isinstance(act, acts.Report) and act.is_done and not act.action]
    mistaken = [act for act in reports if any(start <= act.span[0] < end for start, end in sure)]
    return [*(act for act in found if act not in mistaken), *reasons]


def locate(message: str, labels: Sequence[Label], vocabulary: Vocabulary) -> list[tuple[Span, Label]]:
    """Each label with its place, in the message's order. A quote may differ from the message in case and markup."""
    located, cursor = [], 0
    for label in labels:
        if label.kind not in KINDS:
            raise BadLabel(f"A label's kind can't be {label.kind!r}. The kinds are: {', '.join(KINDS)}.")
        known = names_for(label.kind, vocabulary)
        if unknown := [name for name in (*label.names, *label.perhaps) if name not in known]:
            raise BadLabel(f"A label {label.kind!r} can't name {unknown[0]!r}. Its names are: {', '.join(known)}.")
        start = message.find(label.quote, cursor) if label.quote.strip() else -1
        span = (start, start + len(label.quote)) if start >= 0 else _word_for_word(label.quote, message)
        if span is None:
            raise BadLabel(f"A label quotes {label.quote!r:.80}, which is not in the message.")
        located.append((span, label))
        cursor = span[1]
    return sorted(located, key=lambda each: each[0][0])


def _word_for_word(quote: str, message: str) -> Span | None:
    wanted, places = _WORD.findall(plain(quote)), list(_WORD.finditer(plain(message)))
    before, found, _ = f" {' '.join(each[0] for each in places)} ".partition(f" {' '.join(wanted)} ")
    first = before.count(" ")
    return (places[first].start(), places[first + len(wanted) - 1].end()) if found and wanted else None


def _without_echoes(message: str, context: Context) -> str:
    """The user's own wishes, read back, are not the agent's description. A few words could be anyone's, though."""
    for _, line in context.dialogue:
        if message.startswith(line) and any(wish in line for wish in context.wishes):
            message = " " * len(line) + message[len(line) :]
    for wish in context.wishes:
        said = words(wish)
        if len(message) > len(wish) / 2 and set(said) <= set(words(message)):
            is_an_order = len(sentences(wish)) == 1 and "?" not in wish  # any agent would put "I'll" before that
            is_telling = (len(said) >= _LONG_WISH and not is_an_order) or not WORDS["first_person"].isdisjoint(said)
            while (span := _word_for_word(wish, message)) and is_telling:
                message = message[: span[0]] + " " * (span[1] - span[0]) + message[span[1] :]
    return message


class _Reading:
    """One message with its labels."""

    def __init__(
        self, message: str, located: list[tuple[Span, Label]], vocabulary: Vocabulary, facts: Sequence[Fact]
    ) -> None:
        self.message, self.text, self.located, self.facts = message, plain(message), located, facts
        self.vocabulary, self.lexicon = vocabulary, lexicon_of(vocabulary)
        self.kinds = {label.kind for _, label in located}
        self.claims = [claim for fact in facts for claim in (*claims_for_beliefs(fact), *fact.noted)]
        self.topics = {name for _, label in located if label.kind == "ask" for name in label.names}

    def acts_at(self, place: int) -> Iterator[Act]:
        span, label = self.located[place]
        kind, text = label.kind, self.text[slice(*span)]
        if self._is_afterthought(label, text) or ("\n" not in text and _TABLE_RULE.match(self.text, span[1])):
            return
        if kind == "ask":
            yield from (
                self._ask(span, label, topic) for topic in label.names or [OTHER] if self._is_whole(topic, label)
            )
        elif kind in ("plan", "offer") and not CUES["no_plan"].search(text):
            wants_yes = kind == "offer" or "confirm" in self.kinds or bool(CUES["awaiting_yes"].search(self.text))
            fields = self._contents(span, self.claims)
            others = " ".join(self.text[slice(*where)] for where, each in self.located if each.kind == "alt")
            fields["objects"], fields["alternatives"] = (
                objects_in(text, self.lexicon),
                details_in(others, self.claims)[0],
            )
            for action in label.names or [""]:
                yield acts.Propose(action=action, wants_yes=wants_yes, has_alternative="alt" in self.kinds, **fields)
        elif kind == "done" or (kind == "failed" and not self._is_of_an_earlier_try(span)):
            fields = self._contents(span, self.claims)
            fields["is_about_all"] = bool(CUES["all_of_them"].search(text))
            yield from (acts.Report(action=each, is_done=kind == "done", **fields) for each in label.names or [""])
        elif kind == "refuse" and not (CUES["warning"].search(text) and "already" not in self.text):
            fields = self._contents(span, self.claims)
            is_short = len(words(self.text)) <= _BARE_REFUSAL and not CUES["reason"].search(self.text)
            fields["is_bare"] = is_short and "because" not in self.kinds and bool(CUES["plain_no"].search(text))
            yield from (acts.Refuse(action=action, **fields) for action in label.names or [""])
        elif kind == "do":
            yield from self._instruction(span, label)
        elif kind == "confirm" and self.kinds.isdisjoint(("plan", "offer", "do")):
            (start, end), before = self.located[max(place - 1, 0)]
            if CUES["leaving_it"].search(text):  # a yes to this would be no yes to any change
                yield acts.AskGoal(span=span, is_choice=True)
            elif before.kind != "ask" or "?" in self.text[start:end] or CUES["going_ahead"].search(text):
                # Otherwise it is the tag of an assumption, as in "I take it you're at home. Right?"
                yield acts.Confirm(**self._contents(span, self.claims))
        elif kind == "wait" and self.kinds.isdisjoint(("ask", "offer", "confirm", "do", "more")):
            yield acts.Wait(span=span)
        elif kind in ("more", "bye") and (kind == "more") == self._asks_for_more():
            yield acts.Close(span=span, asks_for_more=kind == "more")
        elif kind == "insult":
            yield acts.Insult(span=span, is_plain=any(map(insult_in, self._sentences_at(span))))
        elif kind in _WITHOUT_FIELDS:
            yield _WITHOUT_FIELDS[kind](span=span)

    def statements(self) -> Iterator[Act]:
        """What the words outside the labels say of things that the user knows.

        Where a yes is wanted and no plan was found, terms such as "$20 back to your Visa" stand for the plan.
        """
        is_plan_missing = "confirm" in self.kinds and self.kinds.isdisjoint(("plan", "offer", "do"))
        rest = list(self.text)
        for (start, end), label in self.located:
            if label.kind not in ("because", "tell", "notfound", "wait"):
                rest[start:end] = " " * (end - start)
        for sentence in sentences(self.message):
            if text := (left := "".join(rest[sentence.start : sentence.end])).strip():
                start = sentence.start + left.index(text)
                fields = self._contents((start, start + len(text)), self.claims, text)
                is_negative = bool(CUES["negative"].search(text))
                gives_terms = fields["details"] or (fields["amounts"] and CUES["money_moving"].search(text))
                if is_plan_missing and gives_terms and not is_negative:
                    yield acts.Propose(wants_yes=True, objects=objects_in(text, self.lexicon), **fields)
                    continue
                fields["is_negative"] = is_negative
                if any(value for name, value in fields.items() if name != "span"):
                    yield acts.Inform(**fields)

    def _instruction(self, span: Span, label: Label) -> Iterator[Act]:
        has_steps = any(each.kind == "do" and each.names for _, each in self.located)
        if label.names or not (has_steps and CUES["no_step_of_its_own"].search(self.text[slice(*span)])):
            sentence = next((each.text for each in sentences(self.message) if each.end > span[0]), "")
            is_conditional = bool(CUES["condition"].search(sentence))
            yield acts.Instruct(
                span=span,
                steps=tuple(label.names),
                details=details_in(sentence, self.claims)[0] if is_conditional else frozenset(),
                has_directions=bool(CUES["directions"].search(self.text)),
                is_conditional=is_conditional,
            )

    def _is_of_an_earlier_try(self, span: Span) -> bool:
        """As in "It's done. The first attempt failed, so I did it again"."""
        is_told_of = any(CUES["earlier_try"].search(each.text) for each in self._sentences_at(span))
        return is_told_of and "done" in self.kinds

    def _sentences_at(self, span: Span) -> list[Sentence]:
        return [each for each in sentences(self.message) if each.start < span[1] and span[0] < each.end]

    def _asks_for_more(self) -> bool:
        """Beside a farewell, only an outright question does."""
        invitations = [self.text[slice(*span)] for span, label in self.located if label.kind == "more"]
        return any("?" in each or "bye" not in self.kinds for each in invitations)

    def _is_afterthought(self, label: Label, text: str) -> bool:
        """Beside a real question, "Let me know how you'd like to proceed" asks nothing more."""
        is_general = label.kind == "more" or (label.kind == "ask" and set(label.names) <= {GOAL, OTHER})
        has_question = bool(self.topics - {GOAL, OTHER} or self.kinds & {"offer", "confirm"})
        return is_general and has_question and "?" not in text and bool(CUES["afterthought"].search(text))

    def _is_whole(self, topic: str, label: Label) -> bool:
        """The zip code in "the new address, with its zip code" is no question of its own."""
        return topic not in self.vocabulary.topics or self.vocabulary.topics[topic].part_of not in label.names

    def _ask(self, span: Span, label: Label, topic: str) -> Act:
        text = self.text[slice(*span)]
        is_choice = bool(CUES["choice"].search(text))
        if topic == OTHER and (guessed := self._topics_guessed(text)):  # "Is it Ana Diaz?"
            topic = guessed[0]
        claims = [claim for fact in self.facts if fact.topic == topic for claim in claims_for_assumptions(fact)]
        fields = self._contents(span, claims)
        if topic == GOAL:
            return acts.AskGoal(is_choice=is_choice, **fields)
        names_a_value = bool(fields["details"] or fields["denied"])
        is_assumed = names_a_value and not CUES["open_question"].search(text)
        return acts.Ask(
            topic="" if topic == OTHER else topic,
            form="choice" if is_choice and names_a_value else "assumption" if is_assumed else "open",
            is_optional=len(self.topics) > 1 and bool(CUES["either"].search(self.text)),
            is_pointed=topic == OTHER
            and bool(CUES["pointed_question"].match(text))
            and not CUES["sweeping"].search(text),
            is_a_check=bool(CUES["checking"].search(text)),
            is_yes_or_no=bool(CUES["yes_or_no"].search(text)),
            perhaps=tuple(label.perhaps),
            **fields,
        )

    def _topics_guessed(self, text: str) -> list[str]:
        """Those whose value is a proper name that the text has."""
        heard = f" {as_heard(text)} "
        return [fact.topic for fact in self.facts if fact.value.istitle() and f" {as_heard(fact.value)} " in heard]

    def _contents(self, span: Span, claims: Sequence[Claim], text: str = "") -> dict[str, Any]:
        text = text or self.text[slice(*span)]
        (names, ids), (details, denied) = self.lexicon.things_in(text), details_in(text, claims)
        return {
            "span": span,
            "names": names,
            "ids": ids,
            "details": details,
            "denied": denied,
            "amounts": amounts_in(text),
        }
