"""Ways to set up Sokoban, and a second, naive implementation of its rules to hold the first against."""

import re
from collections import deque

import gymnasium as gym

import turn_envs  # noqa: F401

SOKOBAN = "Turn/Sokoban-v0"
STEPS = {"up": (-1, 0), "down": (1, 0), "left": (0, -1), "right": (0, 1)}


def board_in(observation):
    return re.findall(r"(?m)(?:^[-#.$*@+]{3,}\n){3,}", observation)[-1].strip()


def from_text(tmp_path, text, **options):
    (file := tmp_path / "level.xsb").write_text(text, encoding="utf-8")
    env = gym.make(SOKOBAN, tasks=file, **options)
    env.first = env.reset(seed=0)[0]
    return env


def fewest_moves(board):
    """By plain breadth-first search, with no pruning. None if there is no solution."""
    cells = {(r, c): symbol for r, row in enumerate(board.split("\n")) for c, symbol in enumerate(row)}
    walls, goals, boxes, (player,) = (
        frozenset(p for p in cells if cells[p] in each) for each in ("#", ".*+", "$*", "@+")
    )
    queue, seen = deque([(player, boxes, 0)]), {(player, boxes)}
    while queue:
        (row, column), boxes, moves = queue.popleft()
        if boxes == goals:
            return moves
        for down, right in STEPS.values():
            to, beyond = (row + down, column + right), (row + 2 * down, column + 2 * right)
            if to in walls or (to in boxes and (beyond in walls or beyond in boxes)):
                continue
            if (state := (to, boxes - {to} | {beyond} if to in boxes else boxes)) not in seen:
                seen.add(state)
                queue.append((*state, moves + 1))
    return None
