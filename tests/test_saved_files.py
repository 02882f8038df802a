"""Each outside set, as people really save and name it, and with its main file broken."""

import codecs
import re
import shutil

import gymnasium as gym
import pytest

TICKET = {"user": "ticket"}
SETS = [  # the id, the fixture of the data, the folder in it, its main file, and further options
    ("Turn/Retail-v0", "tau2_retail", "", "tasks.json", TICKET),
    ("Turn/Airline-v0", "tau2_airline", "", "tasks.json", TICKET),
    ("Turn/Telecom-v0", "tau2_telecom", "", "tasks.json", TICKET),
    ("Turn/SQL-v0", "sql_data", "defog", "dev.json", {}),
    ("Turn/Negotiation-v0", "negotiation_data", "", "test.txt", {}),
]


@pytest.fixture(params=SETS, ids=lambda each: each[0])
def copied(request, tmp_path, monkeypatch):
    """How to begin a task from a path, the set's own folder, and the main file of a copy in the home folder."""
    id, fixture, name, main, options = request.param
    source, folder = request.getfixturevalue(fixture) / name, tmp_path / "my tasks (1)"
    shutil.copytree(source, folder, ignore=shutil.ignore_patterns("*.jsonl"), copy_function=shutil.copyfile)
    monkeypatch.setenv("HOME", str(tmp_path))

    def begin(tasks):
        env = gym.make(id, tasks=tasks, **options)
        return env.num_tasks, env.reset(seed=1), env.expert_action()

    return begin, source, folder / main


def test_line_ends_a_mark_spaces_a_tilde_and_the_file_for_its_folder_change_nothing(copied):
    begin, source, main = copied
    for file in main.parent.iterdir():
        if file.suffix in (".json", ".toml", ".md", ".txt"):
            file.write_bytes(codecs.BOM_UTF8 + re.sub(b"\r?\n", b"\r\n", file.read_bytes()))
    assert begin("~/my tasks (1)/") == begin(f"~/my tasks (1)/{main.name}") == begin(source)


@pytest.mark.parametrize("harm", ["empty", "cut off", "a web page", "missing"])
def test_a_broken_file_is_named(copied, harm):
    begin, _, main = copied
    text = main.read_text("utf-8")
    contents = {"empty": b"", "cut off": text[:30].encode(), "a web page": b"<html>"}
    main.write_bytes(contents[harm]) if harm in contents else main.unlink()
    with pytest.raises((ValueError, FileNotFoundError), match=main.name):
        begin(main)
