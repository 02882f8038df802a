import json
import random
from statistics import fmean

import gymnasium as gym
import numpy as np
import pytest
from playing import finish
from pushing import SOKOBAN, STEPS, board_in, fewest_moves, from_text

from turn_envs.tasks.sokoban import expert, search


def boards(count, **options):
    env = gym.make(SOKOBAN, **options)
    return [board_in(env.reset(seed=seed)[0]) for seed in range(count)]


def solved(count, **options):
    env = gym.make(SOKOBAN, **options)
    infos = [env.reset(seed=seed) and finish(env)[1] for seed in range(count)]
    assert all(info["is_success"] for info in infos)
    return infos


@pytest.mark.parametrize("split", ["train", "test"])
@pytest.mark.parametrize(
    ("difficulty", "side", "boxes", "least", "mean", "count"),
    [("easy", 6, 1, 3, 5, 500), ("medium", 8, 2, 10, 14, 300), ("hard", 10, 4, 10, 30, 50)],
)
@pytest.mark.slow
def test_levels_are_as_hard_as_promised(split, difficulty, side, boxes, least, mean, count):
    shapes = {(len(board), board.count("$")) for board in boards(count, difficulty=difficulty, split=split)}
    assert shapes == {(side * (side + 1) - 1, boxes)}
    optima = [info["moves"] for info in solved(count, difficulty=difficulty, split=split)]
    assert min(optima) >= least
    assert fmean(optima) >= mean


@pytest.mark.parametrize("options", [{"difficulty": "easy"}, {}, {"size": 7, "boxes": 3, "find_optimum": True}])
@pytest.mark.slow
def test_the_stated_optimum_and_the_experts_are_the_true_one(options):
    for board, info in zip(boards(30, **options), solved(30, **options), strict=True):
        assert info["optimal_moves"] == info["moves"] == fewest_moves(board)


@pytest.mark.parametrize(
    "options",
    [
        {"size": 5, "boxes": 1},
        {"size": 6, "min_moves": 20},
        {"difficulty": "easy", "min_moves": 12},
        {"size": [7, 12], "boxes": 3, "min_moves": 35},
        {"difficulty": "easy", "max_moves": 4},
        {"difficulty": "hard", "max_moves": 30},
    ],
    ids=str,
)
def test_a_curriculum_gets_what_it_sets(options):
    optima = [info["moves"] for info in solved(12, **options)]
    assert options.get("min_moves", 3) <= min(optima) <= max(optima) <= options.get("max_moves", 200)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"size": 4}, "size"),
        ({"size": 5, "boxes": 4}, "impossible"),
        ({"difficulty": "easy", "min_moves": 80}, "impossible"),
        ({"min_moves": 2}, "min_moves"),
        ({"boxes": 0}, "boxes"),
        ({"max_moves": 9}, "too few"),
        ({"symbols": "#_"}, "one character for each"),
        ({"symbols": {"box": "#"}}, "apart"),
        ({"symbols": {"crate": "X"}}, "box_on_goal"),
        ({"symbols": {"box": "\n"}}, "printable"),
        ({"view": "3d"}, "'coordinates'"),
        ({"tasks": "levels.xsb", "size": 8}, "does not apply"),
    ],
    ids=str,
)
def test_an_impossible_setting_is_refused_at_make(options, cause):
    with pytest.raises(ValueError, match=cause):
        gym.make(SOKOBAN, **options)


@pytest.mark.slow
def test_train_and_test_share_no_level_however_it_is_turned_or_shifted():
    def shapes(split):
        found = set()
        for board in boards(6000, difficulty="easy", split=split) + boards(1500, size=[5, 7], boxes=1, split=split):
            grid = np.array([list(row) for row in board.split("\n")])
            inside = grid[np.ix_((grid != "#").any(1), (grid != "#").any(0))]
            turns = [np.rot90(side, turn) for side in (inside, inside.T) for turn in range(4)]
            found.add(min("/".join(map("".join, each)) for each in turns))
        return found

    train, test = shapes("train"), shapes("test")
    assert train.isdisjoint(test)
    assert min(len(train), len(test)) > 3000


@pytest.mark.parametrize("undo", [True, False])
def test_the_expert_goes_on_from_any_position_that_can_be_solved(undo):
    env, rng, dead_ends = gym.make(SOKOBAN, undo=undo, max_moves_per_turn=3), random.Random(0), 0
    for seed in range(80):
        env.reset(seed=seed)
        observation = [env.step(rng.choice(list(STEPS)))[0] for _ in range(25)][-1]
        if (fewest := fewest_moves(board_in(observation))) is not None:
            assert finish(env)[1]["moves"] == 25 + fewest
        else:
            dead_ends += 1
            assert finish(env)[0] == 1 if undo else env.expert_action() == "The puzzle can't be solved from here."
    assert 10 < dead_ends < 70


def test_past_its_limit_the_expert_says_so_or_plays_the_level_as_it_was_made(monkeypatch, tmp_path):
    monkeypatch.setattr(expert, "solve", lambda room, start: search.solve(room, start, limit=50))
    assert "search limit" in from_text(tmp_path, boards(1, difficulty="hard")[0]).expert_action()
    for options in ({"difficulty": "hard"}, {"size": 20, "boxes": 12}):
        infos = solved(25, find_optimum=True, max_moves_per_turn=9, **options)
        assert not any("optimal_moves" in info for info in infos)


@pytest.mark.parametrize("name", ["unfiltered_test_000", "medium_valid_000", "hard_000"])
def test_the_expert_matches_boxobans_optima(sokoban_data, name):
    env = gym.make(SOKOBAN, tasks=sokoban_data / "boxoban" / f"{name}.txt")
    known = (sokoban_data / "boxoban" / f"{name}.optimal.jsonl").read_text().splitlines()
    assert env.num_tasks == 1000
    for entry in map(json.loads, known[::20]):
        env.reset(options={"task_id": entry["index"]})
        reward, info = finish(env)
        assert (reward, info["moves"]) == (1, entry["optimal_moves"])


def test_the_expert_matches_microbans_optima(sokoban_data):
    env = gym.make(SOKOBAN, tasks=sokoban_data / "microban")
    assert env.num_tasks == 155
    for entry in map(json.loads, (sokoban_data / "microban" / "optimal.jsonl").read_text().splitlines()[:80]):
        env.reset(options={"task_id": entry["level"]})
        assert finish(env)[1]["moves"] == entry["optimal_moves"]
