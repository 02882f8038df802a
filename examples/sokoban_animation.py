"""Draw the expert solving a hard level.

pip install pillow
python examples/sokoban_animation.py sokoban.gif
"""

import sys

import gymnasium as gym
from PIL import Image

env = gym.make("turn_envs:Turn/Sokoban-v0", difficulty="hard", max_moves_per_turn=1, render_mode="rgb_array")
_, info = env.reset(seed=4)
frames = [Image.fromarray(env.render())]
while "end" not in info:
    *_, info = env.step(env.unwrapped.expert_action())
    frames.append(Image.fromarray(env.render()))
durations = [900, *[180] * (len(frames) - 2), 1800]
frames[0].save(sys.argv[1], save_all=True, append_images=frames[1:], duration=durations, loop=0)
