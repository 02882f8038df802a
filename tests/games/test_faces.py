"""The AEC, parallel and single-seat faces, on both games and on one of an outsider's."""

import copy
import pickle
import subprocess
import sys
from itertools import pairwise

import gymnasium as gym
import numpy as np
import own_game
import pettingzoo
import pytest
from gaming import MAFIA, NEGOTIATION, ROLES, at_random, call, game, play_out
from playing import finish
from serving import completion, refusal

import turn_envs
from turn_envs import Call, InfrastructureError


@pytest.mark.parametrize(
    ("id", "options"),
    [
        (NEGOTIATION, {"scenario": "contract", "payoff": "shared", "discount": 0.9}),
        (NEGOTIATION, {"scenario": "price", "payoff": "zero_sum", "deadline": 1, "seat": 1, "opponents": "random"}),
        (MAFIA, {"players": 5, "discussion": "open", "first": "night", "ties": "runoff", "doctors": 2}),
        ("Example/Auction-v0", {}),
    ],
    ids=str,
)
@pytest.mark.slow
def test_other_settings_keep_the_contract(id, options):
    turn_envs.check(id, **options)


class GameSharesItsForks(own_game.Auction):
    def fork(self):
        return self


class Overpays(own_game.Auction):
    def outcomes(self):
        return [turn_envs.Outcome(2, True)] * 2


class BidsTooMuch(own_game.Auction):
    def random(self, player, rng):
        return Call("bid", {"amount": 101})


class QuotesPlayers(own_game.Auction):
    def bind(self, call):
        for post in self.news.copy():
            self.tell(f"Somebody said: {post.fact}")
        return super().bind(call)


@pytest.mark.parametrize(
    ("broken", "breach"),
    [(GameSharesItsForks, "fork"), (Overpays, r"\[0, 1\]"), (BidsTooMuch, "random_action"), (QuotesPlayers, "marked")],
)
def test_the_checker_catches_a_broken_game(broken, breach):
    turn_envs.register(f"Test/{broken.__name__}-v0", broken)
    with pytest.raises(AssertionError, match=breach):
        turn_envs.check(f"Test/{broken.__name__}-v0")


def test_only_games_are_registered_with_pettingzoo_and_none_is_imported_early():
    assert [id for id in pettingzoo.aec_registry if id.startswith("Turn/")] == [NEGOTIATION, MAFIA]
    program = "import sys, turn_envs; assert not [name for name in sys.modules if name.startswith('turn_envs.tasks')]"
    subprocess.run([sys.executable, "-c", program], check=True)


def test_a_game_registered_by_name_gets_all_faces():
    turn_envs.register("Test/Named-v0", "own_game:Auction")
    turn_envs.register("Test/NoGame-v0", "own_task:FindTheNumber")
    assert pettingzoo.make("parallel", "Test/Named-v0").possible_agents == ["player_0", "player_1"]
    with pytest.raises(TypeError, match=r"gym\.make"):
        pettingzoo.make("aec", "Test/NoGame-v0")


def test_an_observation_holds_only_what_is_new_and_reading_it_changes_nothing():
    env = game(NEGOTIATION)
    first = env.observe("player_0")
    assert first == env.observe("player_0")
    assert all(part in first for part in ("# Rules", '"name": "offer"', "Round 1 of 6"))
    env.step("Hello.")
    env.step("Good morning.")
    assert "[player_1] Good morning.\n[Narrator] Round 2 of 6" in env.observe("player_0")
    assert not any(part in env.observe("player_0") for part in ("# Rules", "Hello", "Round 1"))


def test_in_the_parallel_face_only_active_agents_act_and_nothing_is_lost():
    env, seen = pettingzoo.make("parallel", MAFIA), {}
    observations, infos = env.reset(seed=1)
    while env.agents:
        seen = {agent: f"{seen.get(agent, '')}\n{text}" for agent, text in observations.items()}
        actions = {agent: env.expert_action(agent) if infos[agent]["active"] else "INTRUDER" for agent in env.agents}
        observations, _, _, _, infos = env.step(actions)
    for agent, messages in env.messages.items():
        lines = [line for each in messages[1:] if each["role"] != "assistant" for line in each["content"].split("\n")]
        assert f"{seen[agent]}\n{observations[agent]}".split("# First message")[1].split() == " ".join(lines).split()
        assert "INTRUDER" not in str(messages)
    assert env.step({}) == ({}, {}, {}, {}, {})


def test_a_missing_action_is_invalid_and_an_unknown_agent_is_an_error():
    env = pettingzoo.make("parallel", NEGOTIATION)
    env.reset(seed=0)
    assert "empty" in env.step({})[4]["player_0"]["invalid"]
    with pytest.raises(ValueError, match="player_0, player_1"):
        env.step({"player_7": "Hello."})


def test_messages_alternate_as_strict_chat_templates_demand():
    env = game(MAFIA, discussion="open")
    play_out(env, lambda agent: env.expert_action() if env.infos[agent]["turn"] % 3 else "")
    for messages in env.messages.values():
        roles = [message["role"] for message in messages]
        assert all(before != after for before, after in pairwise(roles))


@pytest.mark.parametrize("face", ["aec", "parallel"])
def test_unseeded_resets_follow_from_the_last_seed_also_in_forks_and_pickles(face):
    def next_ids(env):
        return [(env.reset(), env.match.task_id)[1] for _ in range(3)]

    env = pettingzoo.make(face, NEGOTIATION, scenario="contract")
    env.reset(seed=4)
    env.reset()
    fork, restored = copy.deepcopy(env), pickle.loads(pickle.dumps(env))
    assert restored.messages == env.messages
    assert next_ids(env) == next_ids(fork) == next_ids(restored) != next_ids(env)


def test_max_turns_counts_only_the_seats_own_turns():
    env = gym.make(MAFIA, roles=ROLES, seat=6, first="night", max_turns=2)
    env.reset(seed=0)
    steps = [env.step("Hello.") for _ in range(2)]
    assert [step[2:4] for step in steps] == [(False, False), (False, True)]
    assert (steps[1][1], steps[1][4]["end"]) == (0, "max_turns")


def test_a_game_that_ends_before_the_seats_first_turn_pays_on_the_first_step():
    env = gym.make(NEGOTIATION, scenario="price", seat="player_1", opponents=lambda seat, observation: "walk_away()")
    observation, info = env.reset(seed=0)
    assert "before your first turn" in observation
    assert "end" not in info
    _, reward, terminated, _, info = env.step(env.expert_action())
    assert (reward, terminated, info["end"]) == (0.2, True, "walked_away")
    assert env.step("Again.")[1] == 0


def mute(seat, observation):
    assert "# Rules" in seat.messages[0]["content"]
    return "wait()" if "call wait" in observation.rpartition("\n")[2] else seat.expert_action()


@pytest.mark.parametrize("own_entry", [[], [None], ["expert"]])
def test_opponents_can_be_listed_by_seat(own_entry):
    env = gym.make(
        MAFIA, players=5, seat=1, rounds=4, opponents=[mute, *own_entry, "random", "Follower", f"{__name__}:mute"]
    )
    env.reset(seed=0)
    finish(env)
    speakers = {post.sender for post in env.episode.match.transcript}
    assert speakers == {-1, 1, 2, 3}


def test_a_random_seat_follows_from_the_seed():
    env = gym.make(MAFIA, seat="random", rounds=0)
    seats = [(env.reset(seed=seed), env.agent)[1] for seed in [*range(60), 0]]
    assert len(set(seats)) == 7
    assert seats[0] == seats[-1]


def test_a_fork_has_its_own_random_opponents():
    env = gym.make(MAFIA, opponents="random")
    env.reset(seed=0)
    fork = copy.deepcopy(env)
    assert (finish(env), env.messages) == (finish(fork), fork.messages)


@pytest.mark.parametrize(
    ("options", "error", "message"),
    [
        ({"seat": 2}, ValueError, "0 to 1"),
        ({"seat": True}, ValueError, "seat"),
        ({"opponents": "pushover"}, ValueError, "'hardliner', 'conceder', 'tit_for_tat', 'random'"),
        ({"opponents": ["expert"] * 3}, ValueError, "lists 3, but needs 2"),
        ({"opponents": "no_such_module:policy"}, ValueError, "can't be loaded"),
        ({"opponents": {"model": "m"}}, ValueError, "opponent.*base_url"),
        ({"oponents": "expert"}, TypeError, "seat, opponents"),
        ({"user": "scripted"}, TypeError, "no option 'user'"),
        ({"reward": "progress"}, ValueError, "'outcome'"),
    ],
    ids=str,
)
def test_a_bad_option_is_named(options, error, message):
    with pytest.raises(error, match=message):
        gym.make(NEGOTIATION, **options)


def test_a_model_opponent_gets_its_own_view_and_no_more(server):
    accept = {"id": "a", "type": "function", "function": {"name": "accept", "arguments": "{}"}}
    server.say("<think>I want it all.</think>Go on.", completion("Fine.", "tool_calls", tool_calls=[accept]))
    env = gym.make(NEGOTIATION, opponents=server.spec)
    env.reset(seed=0)
    assert env.step("<think>My secret.</think>Hello.")[0].count("[player_1] Go on.\n") == 1
    assert env.step(env.expert_action())[4]["agreed"]
    assert server.requests[-1]["messages"] == env.episode.match.messages(1)[:4]
    assert "My secret" not in str(server.requests)
    assert "I want it all" not in str(env.messages)


@pytest.mark.parametrize("tool_calls", ["native", "text"])
def test_after_an_opponents_outage_the_step_can_be_repeated(server, tool_calls):
    def played(*answers):
        server.say(*answers)
        env = gym.make(MAFIA, roles=ROLES, opponents=server.spec | {"tool_calls": tool_calls}, discussion="open")
        env.reset(seed=0)
        before = env.messages
        if len(answers) > 1:
            with pytest.raises(InfrastructureError):
                env.step("Hello.")
            assert env.messages == before
        return env.step("Hello."), server.requests[-6:]

    assert played("Hi.", "Hi.", *[refusal(503, "Down.")] * 5, "Hi.") == played("Hi.")


def test_to_overflow_an_opponents_context_does_not_pay(server):
    server.say(refusal(400, "This model's maximum context length is 10 tokens."))
    envs = [gym.make(NEGOTIATION, opponents=opponent) for opponent in (server.spec, "expert")]
    (flooded, info), (usual, _) = [(env.reset(seed=1), finish(env))[1] for env in envs]
    assert flooded == usual
    assert info["opponent_fallbacks"] > 0


def test_rendering_shows_who_could_see_what(capsys):
    env = game(MAFIA, roles=ROLES, first="night", render_mode="human")
    play_out(env, at_random(env))
    printed = capsys.readouterr().out
    assert "(only player_0, player_1) [player_1, to the mafia]" in printed
    assert printed.count("Night 1 falls") == 1


def test_the_expert_of_an_agent_with_no_move_is_silent():
    env = game(NEGOTIATION)
    assert env.expert_action("player_1") == env.random_action(np.random.default_rng(0), agent="player_1") == ""
    env.step(call("walk_away"))
    assert env.expert_action() == ""
