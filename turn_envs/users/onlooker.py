"""The beliefs of a user whose words no code decides: a ticket's writer, a simulator of one's own, or a person."""

from collections.abc import Sequence

from turn_envs.core.acts import Act
from turn_envs.core.transcript import Belief, Reply
from turn_envs.users.decide.last_word import take_last_word
from turn_envs.users.decide.memory import Memory, Thread
from turn_envs.users.decide.onlooking import plain_beliefs
from turn_envs.users.goal import Goal, goal_facts
from turn_envs.users.listen import builtin
from turn_envs.users.listen.hearing import hear
from turn_envs.users.listen.protocol import Context
from turn_envs.users.persona import PLAIN


class Onlooker:
    """Its fields are only ever replaced, so a shallow copy is a fork. `keys` are those of the requests made so far."""

    def __init__(self, goal: Goal) -> None:
        self.goal, self.requests = goal, goal.requests()
        self.beliefs: dict[str, Belief] = {}

    def hear(self, speech: str, keys: Sequence[str], *, wants_reason: bool = False) -> tuple[Act, ...]:
        actions = [action for key in keys if (action := self.requests[key].action)]
        context = Context(self.goal.vocabulary, actions=actions, wants_reason=wants_reason)
        return hear(speech, context, builtin.listen, goal_facts(self.goal))

    def believe(self, acts: Sequence[Act], keys: Sequence[str], agreed: Sequence[str] = ()) -> tuple[Belief, ...]:
        """The beliefs that a message changes."""
        memory = self._memory(keys)
        changed = plain_beliefs(memory, acts, agreed)
        self.beliefs = memory.beliefs
        return changed

    def take_last_word(self, words: str, keys: Sequence[str], *, is_declined: bool) -> Reply:
        acts = self.hear(words, keys, wants_reason=is_declined)
        plan = take_last_word(self._memory(keys), acts, is_declined=is_declined, can_ask=False, has_words=True)
        return plan.reply("", acts)

    def _memory(self, keys: Sequence[str]) -> Memory:
        memory = Memory(self.goal, PLAIN, "")
        memory.threads, memory.beliefs = [Thread(self.requests[key]) for key in keys], self.beliefs
        memory.said = {(key, fact.topic) for key in keys for fact in self.requests[key].facts}
        return memory
