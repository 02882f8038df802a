import random
from dataclasses import dataclass

import pytest
from own_task import FindTheNumber
from playing import IN_PROCESS

import turn_envs
from turn_envs import Call, Grade


def test_every_built_in_task_keeps_the_contract(built_in):
    turn_envs.check(built_in)


@pytest.mark.parametrize("options", [{"difficulty": "hard", "split": "test"}, {"difficulty": "easy"}], ids=str)
@pytest.mark.parametrize("id", IN_PROCESS)
@pytest.mark.slow
def test_at_the_other_difficulties_too(id, options):
    turn_envs.check(id, **options)


@pytest.mark.slow
def test_tickets_and_the_official_tasks_keep_it_too(tau2_retail):
    turn_envs.check("Turn/Retail-v0", user="ticket")
    turn_envs.check("Turn/Retail-v0", user="ticket", tasks=str(tau2_retail))


class ExpertFails(FindTheNumber):
    def expert(self, transcript):
        return Call("submit", {"number": 0})


class ExpertPeeks(FindTheNumber):
    @turn_envs.tool
    def submit(self, number: int) -> str:
        """Answer."""
        return super().submit(number)

    def expert(self, transcript):
        return Call("submit", {"number": self.secret})


class UsesGlobalRandom(FindTheNumber):
    @classmethod
    def generate(cls, rng, options):
        return cls(random.randint(1, 100), 1, 100)


class DependsOnHashSeed(FindTheNumber):
    @classmethod
    def generate(cls, rng, options):
        return cls(hash(rng.digits(5)) % 100 + 1, 1, 100)


class SharesItsForks(FindTheNumber):
    def fork(self):
        return self


class PaysForNothing(FindTheNumber):
    def grade(self, transcript):
        return Grade(super().grade(transcript).checks, progress=0.5)


@dataclass
class ExpertCountsTurns(FindTheNumber):
    def expert(self, transcript):
        return super().expert(transcript) if len(transcript) < 20 else Call("submit", {"number": 0})


@pytest.mark.parametrize(
    ("task", "breach"),
    [
        (ExpertFails, "must score 1"),
        (ExpertPeeks, "no observation had shown"),
        (UsesGlobalRandom, "global random"),
        (DependsOnHashSeed, "another hash seed"),
        (SharesItsForks, "fork"),
        (PaysForNothing, "Doing nothing"),
        (ExpertCountsTurns, "after invalid actions"),
    ],
)
def test_the_checker_catches_each_kind_of_breach(task, breach):
    turn_envs.register(f"Test/{task.__name__}-v0", task)
    with pytest.raises(AssertionError, match=breach):
        turn_envs.check(f"Test/{task.__name__}-v0")
