import copy
import json
import random

import gymnasium as gym
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env
from pushing import SOKOBAN, STEPS, board_in, fewest_moves, from_text

import turn_envs
from turn_envs.envs.calling import read_action
from turn_envs.runs.audit import audit

ROOM = "#######\n#-----#\n#-$@$-#\n#.---.#\n#######"


@pytest.mark.parametrize(
    ("answer", "moves"),
    [
        ("up", "up"),
        ("Up, LEFT.", "up, left"),
        ("up left\ndown", "up, left, down"),
        ("up move", "up"),
        ("up 1 times ", "up"),
        ("move up then left", "up, left"),
        ("[up]", "up"),
        ("Not [down], I think. So: [up] [left]", "up, left"),
        ('["up", "left"]', "up, left"),
        (r"The box is on the left. \boxed{up}", "up"),
        (r"\boxed{down}, no, $\boxed{\text{up, left}}$", "up, left"),
        ("<answer>Up || Left</answer>", "up, left"),
        ("<think>maybe [left]</think>[up]", "up"),
        ("<think>right?</think> Going down is bad. <answer> Up </answer>", "up"),
        ("Left is blocked.\n**Action:** up -> left", "up, left"),
        ('move(["up", "left"])', "up, left"),
        ('move("Up, left")', "up, left"),
        ('<tool_call>{"name": "move", "arguments": {"directions": "up"}}</tool_call>', "up"),
        ("I can see the route.\nup, left", "up, left"),
        ("Left is no good.\n**Answer:**\nup", "up"),
        ("## Reasoning\nNot down.\n## Answer\n**up, left**", "up, left"),
        ("Let me think. Action: up", "up"),
        ("The answer is up.", "up"),
        ("1. Up\n2. Left", "up, left"),
        ("My route.\nStep 1: Move up\nStep 2: Move left", "up, left"),
        ("up, left x2", "up, left, left"),
        ("up, then left 2 times", "up, left, left"),
        ("U, L", "up, left"),
        (r"\boxed{uLL}", "up, left, left"),
        ('{"action": "up"}', "up"),
        ('move(direction="U")', "up"),
        ("up, undo, undo, down", "up. Took back one move. There is no move to take back. Moved down"),
    ],
)
def test_answers_work_as_prompts_write_them(tmp_path, answer, moves):
    observation, *_, info = from_text(tmp_path, ROOM).step(answer)
    assert (observation.split("\n")[0], info["invalid"]) == (f"Moved {moves}.", "")


@pytest.mark.parametrize(
    "answer",
    [
        "I give up",
        "Should I go left or right?",
        "upward",
        "dull",
        "[d]",
        "up\nis what I would not do",
        "up x99 " * 1400,
        "<think>[up]",
        "[up] <answer>sideways</answer>",
        r"\boxed{up, sideways}",
        "move([])",
        'move(["up", 3])',
        "[" * 50_000,
        "up " * 20_000 + "?",
        r"\boxed{" * 10_000,
    ],
    ids=lambda answer: answer[:30],
)
def test_anything_else_costs_a_turn_and_no_move(tmp_path, answer):
    env = from_text(tmp_path, ROOM)
    assert env.step(answer)[4]["invalid"]
    assert env.step("up")[0].endswith("Moves left: 999")


@pytest.mark.parametrize(
    ("plan", "news", "left"),
    [
        ("up, up", "Moved up. Can't move up: a wall is in the way.", 998),
        (
            "left, left, up",
            "Moved left. Can't move left: the box has a wall behind it. The rest of the plan was dropped.",
            998,
        ),
        (
            "up, left, left, down, right, right",
            "Moved up, left, left, down, right. Can't move right: the box has another box behind it.",
            994,
        ),
    ],
)
def test_a_blocked_move_says_why_and_shows_the_board(tmp_path, plan, news, left):
    said, board, count = from_text(tmp_path, ROOM).step(plan)[0].split("\n\n")
    assert (said, len(board), count) == (news, len(ROOM), f"Moves left: {left}")


def test_a_goal_stays_under_the_player_and_the_last_step_shows_the_board(tmp_path):
    env = from_text(tmp_path, "######\n#@.$-#\n#----#\n######")
    assert board_in(env.step("right")[0]).split("\n")[1] == "#-+$-#"
    observation, reward, terminated, _, info = env.step("down, right, right, up, left, left, left")
    assert (board_in(observation).split("\n")[1], reward, terminated) == ("#-*@-#", 1, True)
    assert (info["end"], info["moves"], "optimal_moves" in info) == ("solved", 6, False)


def test_undo_and_restart_give_no_move_back(tmp_path):
    env = from_text(tmp_path, ROOM, max_moves=5)
    after_one = board_in(env.step("left")[0])
    env.step("up, up")
    assert env.step("undo")[0] == f"Took back one move.\n\n{after_one}\n\nMoves left: 2"
    assert env.step("restart()")[0] == f"Back at the start.\n\n{ROOM}\n\nMoves left: 2"
    assert env.step("undo")[0].startswith("There is no move")
    *_, terminated, truncated, info = env.step("up, down, up, down")
    assert (terminated, truncated, info["end"], info["moves"]) == (True, False, "out_of_moves", 5)


def test_undo_can_be_turned_off(tmp_path):
    env = from_text(tmp_path, ROOM, undo=False)
    assert [tool["function"]["name"] for tool in env.tools] == ["move"]
    assert "undo" not in env.first
    assert all(env.step(action)[4]["invalid"] for action in ("undo", "restart", "up, undo", 'move(["restart"])'))


def test_a_turn_holds_only_so_many_moves_however_they_are_split(tmp_path):
    env = from_text(tmp_path, ROOM, max_moves_per_turn=2)
    for action in ("up, down, up", 'move(["up", "down"])\nmove(["up"])'):
        assert "at most 2" in env.step(action)[4]["invalid"]
    assert env.step("up, down")[0].endswith("Moves left: 998")


def test_a_dead_position_is_flagged_and_ends_the_episode_only_if_asked(tmp_path):
    plan = "down, left, up, left"
    env = from_text(tmp_path, ROOM)
    assert env.step(plan)[2:] == (False, False, {"task_id": "1", "turn": 1, "invalid": "", "dead": True})
    assert not env.step("restart")[4]["dead"]
    info = from_text(tmp_path, ROOM, end_on_dead=True).step(plan)[4]
    assert (info["end"], info["moves"], info["is_success"]) == ("dead", 3, False)


@pytest.mark.slow
def test_no_position_that_can_be_solved_is_flagged_and_most_others_are():
    env, rng, verdicts = gym.make(SOKOBAN, size=7, boxes=3), random.Random(0), []
    for seed in range(120):
        env.reset(seed=seed)
        for _ in range(25):
            observation, *_, info = env.step(rng.choice(list(STEPS)))
        verdicts.append((info["dead"], fewest_moves(board_in(observation)) is None))
    assert (True, False) not in verdicts
    assert verdicts.count((True, True)) > 2 * verdicts.count((False, True))


def test_progress_is_taken_back_with_the_box(tmp_path):
    env = from_text(tmp_path, "########\n#@$.-$.#\n#------#\n########", reward="progress")
    assert [env.step(action)[1] for action in ("right", "undo", "right", "right", "restart")] == [
        0.25,
        -0.25,
        0.25,
        -0.25,
        0,
    ]


@pytest.mark.parametrize("symbols", ["#_OX√PS", {"floor": "_", ".": "O", "box": "X", "player": "P"}])
def test_symbols_change_the_board_and_the_instructions(tmp_path, symbols):
    first = from_text(tmp_path, ROOM, symbols=symbols).first
    assert all(text in first for text in ("#_XPX_#\n#O___O#", "\nX box\n", "\nP you\n"))
    assert "$" not in first


def test_coordinates_come_instead_of_the_grid_or_as_well(tmp_path):
    listing = "You: (1, 3)\nBoxes: (2, 2), (2, 4)\nGoals: (3, 1), (3, 5)\n"
    alone, both = (from_text(tmp_path, ROOM, view=view).step("up")[0] for view in ("coordinates", "both"))
    assert f"{listing}Walls: (0, 0), (0, 1)," in alone
    assert "#" not in alone
    assert f"#######\n\n{listing}" in both


def test_the_picture_tells_every_kind_of_cell_apart(tmp_path):
    env = from_text(tmp_path, "########\n#+*$-.$#\n#------#\n########", render_mode="rgb_array")
    before = env.render()
    env.step("down")
    after = env.render()
    assert (before.shape, before.dtype) == ((160, 320, 3), np.uint8)
    tiles = [before[40:80, 40 * column : 40 * column + 40] for column in range(6)] + [after[80:120, 40:80]]
    assert len({tile.tobytes() for tile in tiles}) == 7
    assert (after[40:80, 40:80] == tiles[5]).all()


def test_all_250_gym_sokoban_traces_replay(sokoban_data, tmp_path):
    traces = [json.loads(line) for line in (sokoban_data / "gym-sokoban" / "traces.jsonl").read_text().splitlines()]
    env = from_text(tmp_path, "\n\n".join(trace["level"] for trace in traces))
    assert env.num_tasks == 250
    for index, trace in enumerate(traces):
        env.reset(seed=index)
        steps = [env.step(list(STEPS)[action - 1]) for action in trace["actions"]]
        assert [board_in(step[0]) for step in steps] == [board.replace(" ", "-") for board in trace["boards"]]
        assert steps[-1][1] == trace["solved"]


@pytest.mark.slow
def test_no_blind_strategy_beats_the_audit():
    findings = audit(SOKOBAN, 100)
    assert [finding.strategy for finding in findings if not finding.passed] == []
    assert len(findings) == 9


@pytest.mark.parametrize(
    "options",
    [
        {"undo": False, "view": "both", "symbols": "#_OX√PS", "max_moves_per_turn": 2, "end_on_dead": True},
        {"size": [6, 9], "boxes": 3, "min_moves": 20, "view": "coordinates", "find_optimum": True},
    ],
)
def test_its_options_keep_the_contract(options):
    turn_envs.check(SOKOBAN, **options)


@pytest.mark.parametrize("centered", [False, True])
def test_the_arrays_show_the_same_board(tmp_path, centered):
    text = from_text(tmp_path, f"{ROOM}\n\n#####\n#@$.#\n#---#\n#---#\n#---#\n#####")
    env = turn_envs.SokobanArrays(copy.deepcopy(text), centered=centered)
    env.reset(seed=0)
    planes = env.step(np.int64(2))[0]
    assert planes.shape == ((4, 9, 11) if centered else (4, 6, 7))
    board = np.array([list(row) for row in board_in(text.step("left")[0]).split("\n")])
    top, left = (2, 3) if centered else (0, 0)
    shown = planes[:, top : top + 5, left : left + 7]
    assert (shown == [np.isin(board, list(symbols)) for symbols in ("#", ".*+", "$*", "@+")]).all()
    assert (planes[0] == 0).sum() == 15
    assert env.reset(seed=1)[0] in env.observation_space
    assert env.step(3)[1:3] == (1, True)


@pytest.mark.filterwarnings("ignore:.*different from the unwrapped")
def test_the_array_wrapper_passes_gymnasiums_checker_and_refuses_other_tasks():
    check_env(turn_envs.SokobanArrays(gym.make(SOKOBAN), centered=True))
    with pytest.raises(TypeError, match="only"):
        turn_envs.SokobanArrays(gym.make("Turn/Retail-v0"))


def test_a_plain_answer_is_read_only_once():
    env = gym.make("Turn/Sokoban-v0")
    env.reset(seed=0)
    assert read_action(env.task, "up") is read_action(env.task, "up")
