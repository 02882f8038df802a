"""Whether the reason that was given for a refusal is a true one."""

from collections.abc import Mapping, Sequence
from functools import cached_property

from turn_envs.core.acts import Explain
from turn_envs.core.transcript import Calls, Transcript
from turn_envs.grading.truth import Truth
from turn_envs.users.listen.lexicon import lexicon_of
from turn_envs.users.listen.reasons import field_names_in, reasons_in, terms_in, with_neighbours
from turn_envs.users.vocabulary import Vocabulary


class Reasons:
    """The task's own sentence is read just as the agent's were, so a task needs no more than that."""

    def __init__(self, truth: Truth, vocabulary: Vocabulary, transcript: Transcript, all: Mapping[str, Truth]) -> None:
        self.truth, self.lexicon, self.transcript = truth, lexicon_of(vocabulary), transcript
        self.true = truth.reasons or reasons_in(truth.refusal.lower(), self.lexicon)[1]
        self.true_of_others = frozenset().union(*(each.reasons for each in all.values() if each.refusal))

    def are_true(self, given: Sequence[Explain]) -> bool | None:
        """None where they amount to no reason at all."""
        if any(each.reasons - self.true - self.true_of_others for each in given):
            return False
        if any(each.hints & self.true or each.terms & self._true_terms for each in given):
            return True
        return False if any(each.is_given_as_reason or each.reasons for each in given) else None

    @cached_property
    def _true_terms(self) -> frozenset[str]:
        """With no reasons in the vocabulary, synonyms count too, and so do the names of the records' fields."""
        own = terms_in(self.truth.refusal, self.lexicon)
        if self.lexicon.reasons:
            return own
        results = [each.text for entry in self.transcript if isinstance(entry, Calls) for each in entry.results]
        return with_neighbours(own | terms_in(field_names_in(" ".join(results)), self.lexicon))
