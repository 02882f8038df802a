"""Chores about broken scripts. A mended one is run elsewhere, on inputs that the agent never sees."""

import shlex
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from turn_envs.tasks.terminal.shell.draft import WORDING, Chore, Draft, Output, kind


class Trial(NamedTuple):
    files: Mapping[str, str]
    arguments: Sequence[str]
    printed: str


def _broken(draft: Draft, trials: Sequence[Trial]) -> Chore:
    """With one slip in its logic, and one in how it was saved."""
    entry, rng = WORDING["scripts"][draft.name], draft.rng
    right, (old, new) = entry["source"], rng.pick(entry["slips"])
    source, harm = right.replace(old, new), rng.pick(["line ends", "first line", "mode"])
    source = (
        source.replace("\n", "\r\n")
        if harm == "line ends"
        else source.replace("/bash", "/bsah" if harm == "first line" else "/bash")
    )
    path = draft.put(f"{draft.folder}/{entry['name']}", source, 0o644 if harm == "mode" else 0o755)
    command = f"printf %s {shlex.quote(right)} > {path} && chmod u+x {path}"
    return draft.chore(command, {path: Output("script", trials)}, f"stat -c %A {path} && cat -A {path}", script=path)


@kind(1)
def mend_a_line_counter(draft: Draft) -> Chore:
    trials = []
    for count in (1, 3, 4):
        texts = [
            draft.prose() + "\n" * draft.rng.integer(0, 2) + "end\n" * draft.rng.integer(1, 3) for _ in range(count)
        ]
        files = {f"{draft.word('things')} {place}.txt": text for place, text in enumerate(texts)}
        trials.append(Trial(files, list(files), str(sum(text.count("\n") for text in files.values()))))
    return _broken(draft, trials)


@kind(1)
def mend_a_maximum(draft: Draft) -> Chore:
    rng = draft.rng
    lists = [
        [9, rng.integer(100, 800), rng.integer(10, 89)],
        [-rng.integer(5, 50), -3],
        [rng.integer(1, 99)],
        [2, 5, rng.integer(6, 99)],
        *(rng.shuffled(range(-40, 200, 7))[: rng.integer(3, 7)] for _ in range(5)),
    ]
    return _broken(draft, [Trial({}, list(map(str, each)), str(max(each))) for each in lists])


@kind(2)
def mend_a_lookup(draft: Draft) -> Chore:
    value, other = draft.rng.digits(4), f"{draft.word('things')}={draft.word('states')}"
    files = {"my settings": f"old_port=1\nport={value}\nports=2\nquery={other}\n"}
    return _broken(
        draft,
        [Trial(files, ["my settings", key], found) for key, found in (("port", value), ("query", other), ("x", ""))],
    )
