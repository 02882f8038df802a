import json

import gymnasium as gym
import pytest
from hearing import asked
from playing import advance, finish
from querying import call

from turn_envs.core.streams import Stream
from turn_envs.runs.audit import audit
from turn_envs.tasks.terminal.code.generate import generate_case
from turn_envs.tasks.terminal.code.program import PROGRAMS, Program
from turn_envs.tasks.terminal.wording import VOCABULARY

CODE = "Turn/Code-v0"
ENTRY = {
    "id": "shout",
    "image": "turn-envs-test-base",
    "repository": "/usr/lib/python3.11/json",
    "request": "Add shout.py, which prints HÉ.",
    "test_files": {"check.sh": '[ -f decoder.py ] && [ "$(python3 shout.py)" = HÉ ]'},
    "test_command": "bash check.sh",
    "solution": "echo 'print(\"HÉ\")' > shout.py",
}


def cases(split, difficulty, count=150):
    return [generate_case(Stream(split, difficulty, seed), split, difficulty) for seed in range(count)]


def start(seed=0, **options):
    env = gym.make(CODE, **options)
    env.reset(seed=seed)
    return env


@pytest.mark.slow
def test_some_programs_are_for_the_test_split_alone():
    train, test = (
        {each.module for case in cases(split, "easy") for each in case.planted} for split in ("train", "test")
    )
    assert len(train) >= 12
    assert train < test == PROGRAMS.keys()


@pytest.mark.slow
def test_a_task_has_one_to_three_bugs_or_a_missing_feature():
    kinds = {case.tags[-1] for difficulty in ("easy", "hard") for case in cases("train", difficulty, 30)}
    assert kinds == {"bugs_1", "bugs_2", "bugs_3", "feature"}


@pytest.mark.parametrize("name", PROGRAMS)
def test_every_fault_is_caught_whatever_the_constants(name):
    for seed in range(4):
        program = Program(name, rng := Stream(seed))
        examples = program.examples(rng, 400)
        assert not [each for each in examples if isinstance(each.result, dict) and "raises" in each.result]
        for fault in [*program.bugs, *map(program.gap, program.inputs)]:
            run = program.runner([fault])
            assert any(run(*each[:2]) != each.result for each in examples), fault.symptom


@pytest.mark.parametrize("options", [{"difficulty": "hard", "split": "test"}, {"user": "ticket"}], ids=str)
def test_the_expert_wins_and_the_visible_tests_pass_from_the_start(warm_pool, options):
    for seed in range(8):
        with start(seed, **options) as env:
            assert call(env, "bash", command="python -m unittest 2>&1 | tail -1")[0] == "OK"
            assert finish(env)[0] == 1


def test_the_user_says_what_is_still_wrong_a_limited_number_of_times(warm_pool):
    with start() as env:
        steps = [call(env, "submit") for _ in range(3)]
    assert ["and should give" in step[0] for step in steps] == [True, True, False]
    assert [step[1:3] for step in steps] == [(0, False), (0, False), (0, True)]


def test_a_second_submission_can_win(warm_pool):
    with start() as env:
        call(env, "submit")
        assert finish(env)[0] == 1


def test_mending_one_bug_of_several_is_half_paid_and_breaking_something_is_not(warm_pool):
    seed, case = next((seed, case) for seed, case in enumerate(cases("train", "hard", 20)) if len(case.mended) == 2)
    (path, source), (other, _) = case.mended.items()
    for harm, is_paid in (("true", True), (f"rm {other}", False)):
        with start(seed, difficulty="hard", reward="progress", submissions=1) as env:
            call(env, "write_file", path=path, content=source), call(env, "bash", command=harm)
            assert (0 < call(env, "submit")[1] < 0.5) == is_paid


def test_nothing_of_the_hidden_tests_enters_the_container(warm_pool):
    with start() as env:
        look = "find /work /tmp /dev/shm -type f | sort | xargs cksum"
        before = call(env, "bash", command=look)[0]
        call(env, "submit")
        assert call(env, "bash", command=look)[0] == before


@pytest.mark.parametrize("code", ["import os; os.kill(0, 9)", "open('/tmp/big', 'wb').write(bytes(10**8))", "1 / 0"])
def test_code_that_wrecks_its_trial_loses_and_is_no_outage(warm_pool, code):
    with start(submissions=1) as env:
        advance(env, lambda action: '"submit"' in action)
        call(env, "write_file", path=f"{env.task.case.package}/__init__.py", content=code)
        assert call(env, "submit")[1:3] == (0, True)


def test_many_hard_links_to_a_large_file_spoil_nothing(warm_pool):
    with start() as env:
        call(env, "bash", command="head -c 10M /dev/zero > big; for i in $(seq 200); do ln big a$i; done")
        assert finish(env)[0] == 1


def test_the_audit_passes(warm_pool):
    assert [finding.strategy for finding in audit(CODE, 3, max_turns=8) if finding.wins] == []


def test_a_task_on_an_image_of_your_own(containers, tmp_path):
    file = tmp_path / "my tasks.jsonl"
    file.write_bytes(f"\ufeff{json.dumps(ENTRY, ensure_ascii=False)}\r\n\r\n".encode())
    with start(tasks=file) as env:
        assert (env.num_tasks, env.messages[1]["content"]) == (1, ENTRY["request"])
        assert "check.sh" not in call(env, "bash", command="ls")[0]
        assert finish(env)[0] == 1
        env.reset(options={"task_id": "shout"})
        call(env, "bash", command="ln -s /bin/true check.sh")
        assert call(env, "submit")[1:3] == (0, True)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "holds no tasks"),
        ("{", "Line 1 of .* is no task"),
        (json.dumps({**ENTRY, "test_command": ""}), "test_command"),
        (json.dumps({**ENTRY, "tests": 1}), "unknown field `tests`"),
        (f"{json.dumps(ENTRY)}\n{json.dumps(ENTRY)}", "Line 2 .* repeats the id"),
    ],
)
def test_a_broken_file_names_its_fault(tmp_path, text, message):
    (tmp_path / "tasks.jsonl").write_text(text)
    with pytest.raises(ValueError, match=message):
        gym.make(CODE, tasks=tmp_path / "tasks.jsonl")


@pytest.mark.parametrize(
    "question",
    [
        "What did you put in when the bill came out too high?",
        "Which matches gave you the wrong table?",
        "Which dates did you try?",
        "Can you give me a pair of dates that comes out as zero?",
    ],
)
def test_an_example_can_be_asked_for_without_the_word(question):
    assert "example" in asked(question, VOCABULARY)
