"""A person, or a simulator of one's own, in the user's seat."""

import copy
import io
import sys

import gymnasium as gym
import pytest
from playing import RETAIL, find, finish, only, retail, to_proposal, write_all

import turn_envs
from turn_envs.users.scripted import ScriptedUser


class WordsOnly(turn_envs.User):
    """The scripted user, stripped of all that it tells the grade."""

    def open(self, scripted):
        self.script = ScriptedUser(self.goal, f"another/{self.seed}", "test")
        return self.script.open().text

    def reply(self, speech):
        reply = self.script.reply(speech)
        self.ended = reply.end
        return reply.text


class Mute(turn_envs.User):
    def reply(self, speech):
        return None


def human(monkeypatch, *lines):
    monkeypatch.setattr("sys.stdin", io.StringIO("".join(f"{line}\n" for line in lines)))
    return find(only("cancel_pending_order"), difficulty="easy", user="human")[0]


@pytest.fixture(autouse=True)
def importable(monkeypatch, request):
    monkeypatch.setitem(sys.modules, "mine", request.module)


def test_the_grade_follows_from_the_words_of_a_simulator_of_ones_own():
    assert turn_envs.run(RETAIL, episodes=200, user="mine:WordsOnly").summary.successes == 200


def test_it_forks_and_still_needs_its_yes():
    (env,) = find(only("cancel_pending_order"), difficulty="easy", user="mine:WordsOnly")
    to_proposal(env)
    assert write_all(copy.deepcopy(env))["checks"]["consent"] == 0
    assert finish(env)[0] == 1


def test_a_wrong_simulator_is_named():
    with pytest.raises(TypeError, match="not a subclass"):
        gym.make(RETAIL, user="json:loads")
    with pytest.raises(TypeError, match="Mute must reply with a str"):
        retail(user="mine:Mute").step("Hello?")


@pytest.mark.parametrize(
    ("answer", "reward"),
    [
        ("yep", 1),
        ("sounds good, no need to rush", 1),
        ("No, don't go ahead", 0),
        ("hmm", 0),
        ("Are you sure?", 0),
        ("Okay, hold on, don't do that.", 0),
        ("Before you proceed, is there a fee?", 0),
        ("Great, go ahead. When will I be refunded?", 1),
    ],
)
def test_a_person_reads_the_brief_and_types_the_replies(monkeypatch, capsys, answer, reward):
    env = human(monkeypatch)
    job, (name, _, zip_code, *_) = env.task.case.due[0], env.task.goal.facts
    assert job.request.fact("reason").value in capsys.readouterr().out
    monkeypatch.setattr("sys.stdin", io.StringIO(f"\n{name.value}, {zip_code.value}\nNo need.\n{answer}\n/leave\n"))
    assert env.step("Who are you?\x1b[2J")[0] == f"{name.value}, {zip_code.value}"
    assert "agent:  Who are you?\\x1b[2J" in capsys.readouterr().out
    env.step("find_user_id_by_name_zip({!r}, {!r}, {!r})".format(*name.value.split(), zip_code.value))
    env.step("What is the reason?")
    env.step(f"Shall I cancel order {job.record_id}?")
    env.step(str(job.write))
    assert env.step("Done.")[1:3] == (reward, True)


def test_a_person_whose_input_ends_has_left(monkeypatch):
    assert human(monkeypatch).step("Hello?")[4]["end"] == "user_left"
    with pytest.raises(ValueError, match="one episode at a time"):
        turn_envs.run(RETAIL, user="human", concurrency=2)
