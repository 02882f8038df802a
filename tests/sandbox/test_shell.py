import gzip
import tarfile

import gymnasium as gym
import pytest
from playing import advance, as_call, finish
from querying import call

from turn_envs.core.streams import Stream
from turn_envs.runs.audit import audit
from turn_envs.sandbox.files import File
from turn_envs.tasks.terminal.shell.draft import KINDS, WORDING, Output
from turn_envs.tasks.terminal.shell.generate import generate_case
from turn_envs.tasks.terminal.shell.grade import is_met

SHELL = "Turn/Shell-v0"


def case_of(seed, difficulty, split="train"):
    return generate_case(Stream(split, difficulty, seed), split, difficulty)


def start(wanted, difficulty="easy", **options):
    env = gym.make(SHELL, difficulty=difficulty, **options)
    env.reset(seed=next(seed for seed in range(3000) if wanted(case_of(seed, difficulty))))
    return env


def first(kind, difficulty="easy", **options):
    return start(lambda case: case.kinds[0] == kind, difficulty, **options)


def to_submission(env):
    return advance(env, lambda action: '"submit"' in action)


def test_there_are_over_twenty_kinds_and_they_combine():
    combinations = {tuple(sorted(case_of(seed, "hard").kinds)) for seed in range(200)}
    assert {kind for each in combinations for kind in each} == KINDS.keys()
    assert len(KINDS) > 20
    assert len(combinations) > 190


@pytest.mark.parametrize("kind", KINDS)
def test_each_kinds_command_gives_the_result_that_python_worked_out_and_doing_nothing_does_not(warm_pool, kind):
    with first(kind, "hard") as env:
        chore = env.task.case.chores[0]
        with first(kind, "hard") as idle:
            assert call(idle, "submit")[4]["checks"]["chores"] == 0
        submission = to_submission(env)
        if chore.answer:
            assert chore.answer.value in env.messages[-1]["content"]
        env.step(submission)
        assert finish(env)[0] == 1


@pytest.mark.parametrize(
    "harm",
    [
        "touch stray",
        "mkdir stray",
        "chmod 600 {file}",
        "echo >> {file}",
        "rm {file}",
        "ln -sf /etc/hostname {file}",
        "truncate -s 1G sparse",
        "python -c \"import socket; socket.socket(1).bind('s')\"",
    ],
)
def test_collateral_damage_fails_and_pays_no_progress(warm_pool, harm):
    with first("delete_by_ending", reward="progress") as env:
        file = "'" + list(env.task.case.tree)[-1].replace("'", "'\\''") + "'"
        paid = call(env, "bash", command=harm.format(file=file))[1]
        total, info = finish(env)
        assert (paid + total, info["checks"]["chores"], info["checks"]["nothing_else"]) == (0, 1, 0)


def test_scratch_files_and_harm_that_was_undone_are_fine(warm_pool):
    with first("delete_by_ending") as env:
        call(env, "bash", command="touch /tmp/scratch stray; rm stray; find . -exec touch {} +")
        assert finish(env)[0] == 1


@pytest.mark.parametrize(("answer", "wins"), [("{}", True), ("There are {} lines.", True), ("{} or 7", False)])
def test_an_answer_is_one_value(warm_pool, answer, wins):
    with first("count_a_level") as env:
        value = as_call(to_submission(env)).arguments["answer"]
        assert call(env, "submit", answer=answer.format(value))[1] == wins


def test_what_is_left_out_is_given_when_asked_and_a_ticket_has_it(warm_pool):
    def withholds(case):
        return "name" in case.chores[0].withheld

    with start(withholds, "medium", persona="terse") as env, start(withholds, "medium", user="ticket") as ticket:
        name = env.task.case.chores[0].withheld["name"]
        assert name not in env.messages[1]["content"]
        assert name not in env.step("Is there anything else that I should know?")[0]
        assert name in env.step("What should I call the output file?")[0]
        assert name in ticket.messages[1]["content"]
        assert finish(ticket)[0] == 1


@pytest.mark.parametrize("kind", WORDING["scripts"])
def test_every_slip_in_a_script_is_caught(warm_pool, kind):
    case = next(case for seed in range(999) if (case := case_of(seed, "hard")).kinds[0] == kind)
    (change,), entry = case.chores[0].changes.values(), WORDING["scripts"][kind]
    assert is_met(change, File(entry["source"].encode(), 0o755))
    for old, new in entry["slips"]:
        assert not is_met(change, File(entry["source"].replace(old, new).encode(), 0o755)), new


@pytest.mark.parametrize("form", ["lines", "csv", "json", "archive"])
@pytest.mark.parametrize("content", [b"", b"\xff\0", b"[" * 100_000, b"\x1f\x8b\x08", b'"' + b"x" * 200_000], ids=len)
def test_a_mangled_result_is_just_wrong(form, content):
    assert not is_met(Output(form, ["wanted"]), File(content))


@pytest.mark.parametrize(("size", "kind"), [(-512, b"0"), (2**70, b"L"), (0, b"S")])
def test_a_crafted_archive_neither_hangs_nor_raises(size, kind):
    entry = tarfile.TarInfo("b")
    entry.size, entry.type = size, kind
    content = gzip.compress(tarfile.TarInfo("a").tobuf() + entry.tobuf(tarfile.GNU_FORMAT) + bytes(1024))
    assert not is_met(Output("archive", {"a": b""}), File(content))


def test_a_file_that_shrinks_while_it_is_graded_does_no_harm(warm_pool):
    with first("delete_by_ending", reward="progress") as env:
        call(env, "bash", command="while :; do head -c 3000000 /dev/zero > log; done &")
        assert [call(env, "bash", command="true")[1] for _ in range(10)] == [0] * 10


def test_the_audit_passes(warm_pool):
    assert [finding.strategy for finding in audit(SHELL, 5, max_turns=12) if finding.wins] == []
