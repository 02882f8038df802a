import json
import shutil

import gymnasium as gym
import pytest
from playing import RETAIL, finish

import turn_envs


def official(path, **options):
    return gym.make(RETAIL, tasks=path, user="ticket", **options)


@pytest.fixture
def folder(tau2_retail, tmp_path):
    copy = tmp_path / "my tasks"
    copy.mkdir()
    for name in ("db.json", "policy.md", "tasks.json", "split_tasks.json"):
        shutil.copyfile(tau2_retail / name, copy / name)
    return copy


def test_the_expert_scores_1_on_all_114_and_doing_nothing_on_11(tau2_retail):
    options = {"tasks": tau2_retail, "user": "ticket"}
    assert turn_envs.run(RETAIL, **options).summary.successes == 114
    assert turn_envs.run(RETAIL, lambda env, observation: "No.", **options).summary.successes == 11


def test_seeds_ids_and_splits_pick_tasks_in_file_order(tau2_retail):
    env = official(tau2_retail)
    assert [official(tau2_retail, split=split).num_tasks for split in (None, "train", "test")] == [114, 74, 40]
    assert env.reset(seed=116)[1]["task_id"] == "2"
    observation, _ = env.reset(options={"task_id": "2"})
    assert "> You are Yusuf Rossi" in observation
    assert (tau2_retail / "policy.md").read_text().strip() in observation
    assert len(finish(env)[1]["ungraded"]) == 1
    with pytest.raises(ValueError, match="no task 'x'"):
        env.reset(options={"task_id": "x"})


def test_the_scripted_user_is_refused_with_advice(tau2_retail):
    with pytest.raises(ValueError, match='user="ticket"'):
        gym.make(RETAIL, tasks=str(tau2_retail))


def test_files_as_windows_saves_them_load_like_clean_ones(tau2_retail, folder, monkeypatch):
    for file in folder.iterdir():
        file.write_bytes(b"\xef\xbb\xbf" + file.read_bytes().replace(b"\n", b"\r\n"))
    monkeypatch.setenv("HOME", str(folder.parent))
    assert official("~/my tasks/tasks.json").reset(seed=7) == official(tau2_retail).reset(seed=7)


@pytest.mark.parametrize(
    ("name", "content", "fault"),
    [
        ("tasks.json", b'[{"id": "1"', "tasks.json.*truncated"),
        ("tasks.json", b'[{"id": "1"}]', "tasks.json.*user_scenario"),
        ("tasks.json", b"[]", "no task"),
        ("db.json", b'{"flights": {}}', "db.json.*products"),
        ("policy.md", "é".encode("utf-16"), "policy.md.*UTF-8"),
        ("policy.md", None, "no policy.md"),
    ],
)
def test_a_broken_folder_names_the_file_and_the_fault(folder, name, content, fault):
    (folder / name).unlink()
    if content:
        (folder / name).write_bytes(content)
    with pytest.raises(ValueError, match=fault):
        official(folder)


def test_what_must_be_communicated_counts_where_the_task_says_so(folder):
    task = json.loads((folder / "tasks.json").read_text())[0]
    task["evaluation_criteria"] = {"actions": [], "communicate_info": ["1288.65"]}
    (folder / "tasks.json").write_text(json.dumps([task]))
    env = official(folder)
    for answer, reward in (("It is $1,288.65.", 1), ("It is $12.", 0)):
        env.reset(seed=0)
        assert env.step(answer)[1] == reward
