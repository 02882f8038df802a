import json
import math
from collections import Counter
from fractions import Fraction

import pettingzoo
import pytest
from gaming import MAFIA, ROLES, at_random, call, game, play_out, tick, told, until


def night(env, **actions):
    until(env, "night")
    tick(env, **actions)


def vote(env, **actions):
    until(env, "vote")
    tick(env, **actions)


@pytest.mark.parametrize("first", ["day", "night"])
@pytest.mark.slow
def test_random_play_wins_as_often_as_the_exact_table_says(mafia_data, first):
    games, deviations = 400, []
    for row in json.loads((mafia_data / "random_play.json").read_text())["table"]:
        options = {"players": row["players"], "mafia": row["mafia"], "doctors": 0, "detectives": 0, "rounds": 0}
        if 2 * row["mafia"] >= row["players"]:
            continue
        env, wins = pettingzoo.make("aec", MAFIA, first=first, **options), 0
        policy, exact = at_random(env, len(deviations)), float(Fraction(row[f"{first}_first_parity"]))
        for seed in range(games):
            env.reset(seed=seed + games * len(deviations))
            wins += play_out(env, policy)[1]["player_0"]["end"] == "mafia_wins"
        deviations.append((wins - games * exact) / (math.sqrt(games * exact * (1 - exact)) or 1e-9))
    assert len(deviations) == 16
    assert max(map(abs, deviations)) < 3.5
    assert abs(sum(deviations)) / 4 < 3


def test_random_votes_are_uniform_over_all_other_living_players():
    env = game(MAFIA, roles=ROLES, rounds=0)
    policy = at_random(env)
    counts = Counter(policy("player_0") for _ in range(3000))
    assert sorted(counts) == [call("vote", player=f"player_{seat}") for seat in range(1, 7)]
    assert all(430 < count < 570 for count in counts.values())


def test_the_game_ends_when_the_last_mafioso_is_voted_out_and_the_dead_win_too():
    env = game(MAFIA, roles=ROLES)
    vote(env, p2=0)
    night(env, p1=4)
    vote(env, p2=1)
    rewards, infos = play_out(env)
    assert list(rewards.values()) == [0, 0, 1, 1, 1, 1, 1]
    assert [info["role"] for info in infos.values()] == ROLES
    assert [info["team"] for info in infos.values()] == ["mafia"] * 2 + ["town"] * 5
    assert (infos["player_4"]["survived"], infos["player_4"]["end"]) == (False, "town_wins")


def test_the_mafia_still_kills_once_doctor_and_detective_are_dead_and_wins_at_parity():
    env = game(MAFIA, roles=ROLES)
    vote(env, p0=2)
    night(env, p0=3, p1=3)
    vote(env)
    assert not env.match.end
    night(env, p0=4, p1=4)
    assert "player_4 was killed in the night. They were a villager.\n[Narrator] The mafia wins." in told(env, 5)


def test_the_doctor_saves_but_not_the_same_player_twice_running():
    env = game(MAFIA, roles=ROLES, first="night")
    night(env, p0=2, p1=2, p2=2, p3=0)
    assert "Nobody died" in told(env, 5)
    assert "player_0 is mafia" in told(env, 3)
    vote(env)
    until(env, "night")
    for action in ("kill(4)", "kill(4)", "protect(2)"):
        env.step(action)
    assert env.observe("player_2").startswith("Error: You protected player_2 last night.")


@pytest.mark.parametrize(("reveal", "shown"), [(True, True), (False, False)])
def test_roles_are_shown_at_death_or_not(reveal, shown):
    env = game(MAFIA, roles=ROLES, reveal_roles=reveal)
    vote(env, p0=3)
    assert ("They were the detective" in told(env, 5)) == shown


def test_the_rules_for_ties():
    def after_a_tie(seed=0, **options):
        env = game(MAFIA, seed, roles=ROLES, rounds=0, **options)
        tick(env, p0=4, p1=5)
        return env

    out = Counter((set(range(7)) - set(after_a_tie(seed).task.alive)).pop() for seed in range(200))
    assert out.keys() == {4, 5}
    assert 75 < out[4] < 125
    assert len(after_a_tie(ties="nobody").task.alive) == 7
    env = after_a_tie(ties="runoff")
    env.step("vote(6)")
    assert "not in the second vote" in env.observe("player_0")
    tick(env, p0=5)
    assert 5 not in env.task.alive


def test_a_game_in_which_nobody_dies_ends():
    env = game(MAFIA, roles=ROLES, rounds=0)
    while not env.match.end:
        vote(env)
        if not env.match.end:
            night(env, **dict.fromkeys(("p0", "p1", "p2"), 4 + env.task.day % 2))
    rewards, infos = play_out(env)
    assert (sum(rewards.values()), infos["player_0"]["end"], infos["player_0"]["days"]) == (0, "stalemate", 14)


def test_in_an_open_discussion_all_may_speak_at_once_and_silence_ends_it():
    env = game(MAFIA, roles=ROLES, discussion="open")
    tick(env, p2="First.", p5="Also first.")
    assert all(words in told(env, 0) for words in ("[player_2] First.", "[player_5] Also first.", "Tick 2 of 6"))
    tick(env, p1="Second.\nwait()")
    assert env.task.phase == "talk"
    tick(env)
    assert env.task.phase == "vote"
    assert "says nothing" not in told(env, 0)


@pytest.mark.parametrize(
    "action", ['vote("player_3")', "vote(3)", 'vote(player="Player 3")', "vote(player_3)", 'vote("3")', 'vote("[3]")']
)
def test_a_player_may_be_named_in_several_ways(action):
    env = game(MAFIA, rounds=0)
    env.step(action)
    assert env.observe("player_0") == "You vote for player_3."


@pytest.mark.parametrize(
    ("action", "advice"),
    [
        ("vote(0)", "yourself"),
        ("vote(9)", "no player 'player_9'"),
        ("vote(-1)", "no player '-1'"),
        ('vote("Bob")', "no player 'Bob'"),
        ("kill(4)", "can't kill now"),
        (call("protect", player="player_4"), "no tool named 'protect'"),
        pytest.param("vote({0x" + "f" * 3600 + ": 1})", "too long a number", id="huge key"),
        pytest.param("vote(-0x" + "f" * 3600 + ")", "too long a number", id="huge value"),
        ("I vote for player_3.", "call vote"),
        ("vote(3)\nvote(4)", "one call a turn"),
    ],
)
def test_a_wrong_move_is_explained_and_changes_nothing(action, advice):
    env = game(MAFIA, roles=ROLES, rounds=0)
    env.step(action)
    assert advice in env.infos["player_0"]["invalid"]
    assert (env.agent_selection, env.task.picks) == ("player_0", {})


@pytest.mark.parametrize(
    ("options", "cast"),
    [
        ({}, (7, 2, 1, 1)),
        ({"difficulty": "easy"}, (5, 1, 1, 1)),
        ({"players": 15}, (15, 4, 1, 1)),
        ({"players": 9, "mafia": 3, "doctors": 0, "detectives": 2}, (9, 3, 0, 2)),
        ({"roles": ["villager"] * 5 + ["mafia"]}, (6, 1, 0, 0)),
        ({"roles": ("doctor", "doctor", None, None, None)}, (5, 1, 2, 1)),
        ({"roles": {"player_2": "detective", 0: "mafia"}}, (7, 2, 1, 1)),
    ],
    ids=str,
)
def test_the_cast_follows_from_the_options(options, cast):
    for seed in range(5):
        roles = game(MAFIA, seed, **options).task.roles
        assert (len(roles), *map(roles.count, ("mafia", "doctor", "detective"))) == cast
        pinned = options.get("roles", ())
        for seat, role in pinned.items() if isinstance(pinned, dict) else enumerate(pinned):
            assert role in (None, roles[int(str(seat)[-1])])


def test_roles_are_dealt_evenly():
    env = pettingzoo.make("aec", MAFIA)
    counts = Counter(seat for seed in range(1400) for seat in (env.reset(seed=seed), env.task.mafia)[1])
    assert all(340 < counts[seat] < 460 for seat in range(7))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"players": 4}, ">= 5"),
        ({"players": 16}, "<= 15"),
        ({"players": 6, "mafia": 3}, "from 1 to 2"),
        ({"players": 5, "doctors": 4}, "too few"),
        ({"roles": ["villager"] * 5}, "from 1 to 2"),
        ({"roles": ROLES, "mafia": 1}, "mafia is 1, but roles has 2"),
        ({"roles": ROLES, "doctors": 2}, "doctors is 2, but roles has 1"),
        ({"roles": ROLES, "players": 9}, "lists 7, but needs 9"),
        ({"roles": {"player_7": "mafia"}}, "player_0 to player_6"),
        ({"roles": ["werewolf"] * 5}, "'detective', 'doctor', 'mafia', 'villager'"),
        ({"roles": {0: "mafia", "player_0": "doctor"}}, "player_0 twice"),
        ({"ties": "coin"}, "'runoff'"),
        ({"tasks": "games.txt"}, "does not apply"),
    ],
    ids=str,
)
def test_options_at_odds_are_refused_at_make(options, message):
    with pytest.raises(ValueError, match=message):
        pettingzoo.make("aec", MAFIA, **options)
