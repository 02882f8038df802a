"""What a model sees of each task, committed so that a change shows in a diff.

Set TURN_ENVS_UPDATE_PLAYTHROUGHS=1 to write the files anew.
"""

import os
from pathlib import Path

import gymnasium as gym
from playing import finish


def test_the_playthrough_is_unchanged(built_in):
    env = gym.make(built_in, render_mode="ansi")
    env.reset(seed=3)
    finish(env)
    file = Path(__file__).parent / "playthroughs" / f"{built_in.removeprefix('Turn/')}.txt"
    if os.environ.get("TURN_ENVS_UPDATE_PLAYTHROUGHS"):
        file.write_text(env.render() + "\n", encoding="utf-8")
    assert env.render() + "\n" == file.read_text(encoding="utf-8")
