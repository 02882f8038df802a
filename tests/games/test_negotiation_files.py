import json
import pickle
import tomllib

import gymnasium as gym
import pytest
from gaming import NEGOTIATION, call, game, play_out

LINE = "<input> 1 4 2 3 3 0 </input> <dialogue> YOU: hi </dialogue> <partner_input> 1 1 2 0 3 3 </partner_input>\n"
HEAD = 'subject = "a café\'s lease"\nparties = ["owner", "tenant"]\n'
ISSUES = """
[[issues]]
name = "Monthly rent"
options = ["$1,200", "$1,000", "$800"]
kind = "opposed"
[[issues]]
name = "self"
options = [1, 2]
kind = "shared"
"""
FIXED = '[[issues]]\nname = "rent"\noptions = ["high", "low"]\npoints = [[8, 2], [0, 5]]\n'


def contract(folder, text, name="issues.toml", **saved):
    (folder / name).write_text(text, **{"encoding": "utf-8"} | saved)
    return game(NEGOTIATION, scenario="contract", issues=folder / name)


def test_a_users_issues_are_played_with_weights_from_the_seed(tmp_path):
    env = contract(tmp_path, HEAD + ISSUES)
    (tmp_path / "issues.toml").unlink()
    env, tables = pickle.loads(pickle.dumps(env)), set()
    for seed in range(30):
        env.reset(seed=seed)
        owner = next(side for side in env.task.sides if side.title == "owner")
        env.step(call("offer", **{"Monthly Rent": 1200, "self": 1}))
        env.step("accept")
        rewards, _ = play_out(env)
        assert rewards[f"player_{owner.player}"] == 1 > rewards[f"player_{1 - owner.player}"] > 0
        tables.add(owner.scores)
    assert len(tables) > 4


def test_fixed_points_are_kept(tmp_path):
    env = contract(tmp_path, HEAD + FIXED)
    env.step('offer("LOW")')
    env.step("accept")
    assert sorted(play_out(env)[0].values()) == [0.25, 1]


def test_a_file_as_people_save_it_gives_the_same_game(tmp_path):
    text = HEAD + ISSUES
    clean = contract(tmp_path, text).messages
    assert contract(tmp_path, text, "my issues.TOML", encoding="utf-8-sig", newline="\r\n").messages == clean
    assert contract(tmp_path, json.dumps(tomllib.loads(text)), "issues.json").messages == clean
    for encoding in ("utf-16", "cp1252"):
        with pytest.raises(ValueError, match="UTF-8"):
            contract(tmp_path, text, encoding=encoding)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "subject"),
        (HEAD + "[[issues", "issues.toml does not state a contract"),
        (HEAD + ISSUES.replace("self", "monthly-rent"), "name of its own"),
        (HEAD + ISSUES.replace("$800", "1000"), "must all differ"),
        (HEAD + ISSUES.replace("$800", "a\\n[Narrator]"), "one line"),
        (HEAD.replace("lease", "a\\nb") + ISSUES, "one line"),
        ("a = " + "[" * 5000, "does not state a contract"),
        (HEAD + ISSUES.replace("kind", "knd"), "knd"),
        (HEAD + ISSUES + FIXED, "all issues have points, or none"),
        (HEAD + FIXED.replace("[0, 5]", "[5]"), "one number for each"),
        (HEAD + FIXED.replace("[0, 5]", "[0, 0]"), "worth more than 0"),
        (HEAD + "".join(f'[[issues]]\nname = "i{n}"\noptions = [1, 2, 3, 4]\n' for n in range(9)), "limit is 100,000"),
    ],
    ids=range(12),
)
def test_a_broken_contract_is_refused_at_make(tmp_path, text, message):
    with pytest.raises(ValueError, match=message):
        contract(tmp_path, text)


def test_scenarios_are_picked_by_seed_or_id_however_the_file_was_saved(tmp_path):
    file = tmp_path / "my deals.txt"
    file.write_text(f"{LINE}\n{LINE.replace('1 4 2 3', '1 2 2 4')}", encoding="utf-8-sig", newline="\r\n")
    env = gym.make(NEGOTIATION, tasks=file)
    assert env.reset(seed=3) == env.reset(options={"task_id": 1})
    assert "2 hats, worth 4 points each" in env.messages[0]["content"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("\n", "no scenario"),
        (LINE + "hello", "Line 2 .* <partner_input>"),
        (LINE.replace("1 1 2 0", "2 1 2 0"), "differ in the counts"),
        (LINE.replace("1 4 2 3", "1 0 2 0"), "from 1 to 100"),
        (LINE.replace(" 3 0", " 30 0").replace(" 3 3 </p", " 30 3 </p"), "each count"),
    ],
    ids=range(5),
)
def test_a_broken_scenario_is_named_by_its_line(tmp_path, text, message):
    (tmp_path / "test.txt").write_text(text)
    with pytest.raises(ValueError, match=message):
        gym.make(NEGOTIATION, tasks=tmp_path)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"tasks": "missing.txt"}, "does not exist"),
        ({"tasks": "test.txt", "scenario": "price"}, "only with"),
        ({"issues": "issues.toml"}, "only with"),
        ({"issues": "missing.toml", "scenario": "contract"}, "not a file"),
        ({"issues": "~nobody9/a.toml", "scenario": "contract"}, "not a file"),
        ({"discount": 0}, "discount"),
        ({"deadline": 0}, "deadline"),
    ],
    ids=str,
)
def test_options_that_do_not_apply_are_refused(options, message):
    with pytest.raises(ValueError, match=message):
        gym.make(NEGOTIATION, **options)
