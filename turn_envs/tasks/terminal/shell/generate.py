"""From a seed to a tree of files, and chores on it."""

from collections.abc import Sequence
from typing import NamedTuple

from turn_envs.core.streams import Split, Stream, wordings_for
from turn_envs.sandbox.files import File, Tree
from turn_envs.tasks.terminal.shell.draft import KINDS, WORDING, Chore, Draft
from turn_envs.tasks.terminal.shell.kinds import files, logs, scripts, tables  # noqa: F401

_COUNTS = {"easy": (1, 1), "medium": (2, 2), "hard": (3, 4)}


class Case(NamedTuple):
    tree: Tree
    chores: Sequence[Chore]
    kinds: Sequence[str]


def generate_case(rng: Stream, split: Split, difficulty: str) -> Case:
    """At most one chore is a question, so that one submission can answer a whole ticket."""
    level, count = list(_COUNTS).index(difficulty), rng.integer(*_COUNTS[difficulty])
    folders, topics = (
        rng.shuffled(wordings_for(split, WORDING["words"]["folders"])),
        {"name", "value", "who"} if level else set(),
    )
    tree: dict[str, File] = {}
    chores: dict[str, Chore] = {}
    for name in rng.shuffled(sorted(name for name, kind in KINDS.items() if kind.level <= level)):
        draft = Draft(rng, name, folders[len(chores)], split, topics)
        chore = KINDS[name].make(draft)
        if not (chore.answer and any(each.answer for each in chores.values())):
            tree, chores[name], topics = tree | draft.files, chore, topics - chore.withheld.keys()
        if len(chores) == count:
            break
    bystanders = Draft(rng, "", folders[count], split, set())
    for path in bystanders.names(8, [".txt", ".tmp", ".sh", ".pdf", ".conf", ".bak", ".yml", ".jpeg"]):
        bystanders.put(path, mode=rng.pick([0o644, 0o666]))
    return Case(tree | bystanders.files, list(chores.values()), list(chores))
