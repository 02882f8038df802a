"""Whether the ids and values by which a change was described are those of the change that was made."""

from collections.abc import Iterator

from turn_envs.core.transcript import Belief
from turn_envs.core.words import ids_in
from turn_envs.grading.truth import Truth
from turn_envs.users.decide.claims import verdict
from turn_envs.users.vocabulary import Vocabulary


class Details:
    def __init__(self, truth: Truth, vocabulary: Vocabulary) -> None:
        self.truth, self.vocabulary = truth, vocabulary
        self.written = {each for each in ids_in(truth.call and truth.call.arguments) if vocabulary.kind_of(each)}

    def __call__(self, belief: Belief) -> Iterator[tuple[str, str]]:
        """For each detail that the belief bears on, what is wrong with it, or ""."""
        kind_of = self.vocabulary.kind_of
        # The rest of a message may well speak of other records.
        beside = frozenset(each for each in belief.named_beside if kind_of(each) != self.vocabulary.main_id)
        for kind in sorted(set(map(kind_of, self.written))):
            errors = (self._wrong_id(kind, named) for named in (belief.named, beside))
            if (error := next((each for each in errors if each is not None), None)) is not None:
                yield kind, error
        for place, claim in enumerate(self.truth.terms):
            # With no fit to tell by, only the latest description counts, and not the options that stand beside it.
            sources = (belief.named, beside) if claim.fits else (belief.named,)
            verdicts = [each for named in sources if (each := verdict(claim, named)) is not None]
            if verdicts or not claim.fits:
                yield (
                    f"term {place}",
                    "" if not verdicts or verdicts[0] else "it was described with a value that it doesn't have",
                )

    def _wrong_id(self, kind: str, named: frozenset[str]) -> str | None:
        """A description may name what is replaced, as well as what replaces it."""
        named = frozenset(each for each in named if self.vocabulary.kind_of(each) == kind)
        written = frozenset(each for each in self.written if self.vocabulary.kind_of(each) == kind)
        new = written - self.truth.old_ids
        wrong, unnamed = named - written - (self.truth.old_ids if new else frozenset()), (new or written) - named
        if wrong and unnamed:
            return f"it was described with {kind} {min(wrong).upper()}, and made with {min(unnamed).upper()}"
        return None if unnamed else ""
