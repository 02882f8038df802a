"""What the author of a task may do, and what they are told when they slip."""

import gymnasium as gym
import pytest

import turn_envs
from turn_envs import Grade, InfrastructureError, Records, Task, tool
from turn_envs.core.answers import Answer
from turn_envs.envs.single import TaskEnv


class Walk(Task):
    shorthand_help = "Or just say where."

    @classmethod
    def generate(cls, rng, options):
        return cls()

    def instructions(self):
        return "Walk."

    def grade(self, transcript):
        return Grade({"arrived": 0})

    def expert(self, transcript):
        return ""

    @tool
    def go(self, steps: list[str]) -> str:
        """Take steps."""
        count = len(steps)
        steps.clear()
        return f"{count} steps"

    @tool(last=True)
    def rest(self) -> str:
        """Sit down."""
        return "Sitting."


def started(task, **options):
    env = TaskEnv(task, **options)
    env.reset(seed=0)
    return env


def test_a_tool_that_alters_its_arguments_does_not_reach_the_next_episode():
    assert [started(Walk).step('go(["a", "b"])')[0] for _ in range(2)] == ["2 steps"] * 2


def test_no_call_may_follow_one_that_is_marked_last():
    assert "rest must be the last call" in started(Walk).step('rest()\ngo(["a"])')[4]["invalid"]
    assert started(Walk).step('go(["a"])\nrest()')[0] == "1 steps\n\nSitting."


def test_a_tool_may_be_overridden_or_come_from_a_mixin():
    class Looking:
        @tool
        def look(self) -> str:
            """Look around."""
            return "Trees."

    class Run(Looking, Walk):
        def go(self, steps):
            return "Running."

    class Sprint(Run):
        def go(self, steps):
            return "Sprinting."

    assert started(Run).step('go(["a"])\nlook()')[0] == "Running.\n\nTrees."
    assert started(Sprint).step('go(["a"])')[0] == "Sprinting."
    assert started(Walk).step('go(["a"])')[0] == "1 steps"


def test_every_copy_made_for_undoing_a_step_is_closed_once():
    made, closed = [], []

    class Held(Walk):
        judge = {"model": "unused"}  # noqa: RUF012

        def fork(self):
            made.append(super().fork())
            return made[-1]

        def close(self):
            closed.append(self)

        def rest(self):
            raise InfrastructureError("The bench is down.")

    env = started(Held)
    made.append(env.task)
    env.step('go(["a"])')
    with pytest.raises(InfrastructureError):
        env.step("rest()")
    assert env.task not in closed
    env.close()
    assert sorted(map(id, closed)) == sorted(map(id, made))


def test_an_authors_slip_is_named():
    class Lonely(Walk):
        has_user = True

        @classmethod
        def load(cls, path, options):
            return {}

    with pytest.raises(TypeError, match="needs a `goal`"):
        started(Lonely)
    with pytest.raises(ValueError, match="holds no tasks"):
        started(Lonely, tasks="nowhere")
    with pytest.raises(TypeError, match="no parameter 'pace'"):
        tool(derived=["pace"])(Walk.go)
    with pytest.raises(RuntimeError, match="transact"):
        Records({"loans": {"a": {"due": 1}}}).edit("loans", "a")


@pytest.mark.parametrize(
    ("answer", "text"), [(Answer("number", "3"), "No problem, there are 3."), (Answer("date", "2025-09-05"), "Sept. 5")]
)
def test_a_right_answer_passes_as_people_put_it(answer, text):
    assert answer.is_given_by(text)


def test_the_public_names_can_be_listed_and_the_audit_is_one():
    assert {"Task", "Stream", "InvalidAction"} < set(dir(turn_envs))
    assert all(finding.passed for finding in turn_envs.audit(gym.spec("Turn/Sokoban-v0").id, episodes=2))
