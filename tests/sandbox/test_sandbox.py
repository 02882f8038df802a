import copy
import pickle

import pytest

from turn_envs import Sandbox
from turn_envs.sandbox.engine import client


@pytest.fixture
def box(containers):
    with Sandbox(timeout=5, memory_mb=192, disk_mb=32, max_processes=48) as sandbox:
        yield sandbox


def test_the_shell_keeps_its_folder_variables_functions_and_jobs(box):
    assert box.bash("mkdir a && cd a; x=$'1\\n2'; export Y=é; hi() { echo hi; }; sleep 99 &").exit_status == 0
    assert box.bash('pwd; echo "$x"; printenv Y; hi; jobs -r | wc -l').output == "/work/a\n1\n2\né\nhi\n1\n"
    assert box.bash("echo out; echo err >&2; printf '\\xff'; false")[:4] == ("out\nerr\n\ufffd", 1, False, False)
    assert box.bash("cat <<'END'\n$x 'quoted'\nEND").output == "$x 'quoted'\n"


def test_python_keeps_its_variables_and_shows_values_and_errors(box):
    assert str(box.python("x = 20\nclass Point: pass")) == "[No output.]"
    assert box.python("import pickle; pickle.dumps(Point()); print('a'); x + 1").output == "a\n21\n"
    result = box.python("1 / 0")
    assert (result.exit_status, result.output.splitlines()[-1]) == (1, "ZeroDivisionError: division by zero")
    assert "SyntaxError" in box.python("def").output
    assert box.python("import sys; sys.exit(3)").exit_status == 3
    assert "EOFError" in box.python("input()").output
    assert box.python("x").output == "20\n"


def test_files_of_any_bytes_go_in_and_out(box):
    content = bytes(range(256)) * 9_000
    box.write("deep/a b\n.bin", content)
    assert box.read("/work/deep/a b\n.bin") == content
    assert box.python("len(open('deep/a b\\n.bin', 'rb').read())").output == f"{len(content)}\n"
    box.bash("mkfifo pipe; ln -s /proc/1/mem link; truncate -s 1G sparse")
    with pytest.raises(FileNotFoundError):
        box.read("missing")
    for path, why in (("pipe", "regular"), ("link", "regular"), ("/dev/zero", "regular"), ("sparse", "over 32 MB")):
        with pytest.raises(OSError, match=why):
            box.read(path)
    with pytest.raises(OSError, match="Read-only"):
        box.write("/etc/x", content)
    assert box.bash("echo fine").output == "fine\n"


def test_it_is_locked_down(box, containers):
    assert (
        box.bash("id -u; grep CapEff /proc/self/status | tr -d '0\\t'; ls /sys/class/net").output
        == "1000\nCapEff:\nlo\n"
    )
    assert "Read-only" in box.bash("touch /usr/x").output
    assert "Permission denied" in box.bash("echo x > /proc/1/fd/1").output
    with client() as api:
        details = api.inspect_container(containers()[0]["Id"])
    host = details["HostConfig"]
    assert (host["NetworkMode"], details["Mounts"], host["NanoCpus"], host["PidsLimit"]) == ("none", [], 10**9, 48)


@pytest.mark.parametrize(
    ("command", "told"),
    [
        ("while true; do :; done", "stopped after 2 seconds"),
        ("trap '' INT TERM; setsid sleep 99", "stopped after 2 seconds"),
        ("for i in $(seq 200); do sleep 99 & done", "Resource temporarily unavailable"),
        ("f() { f | f & }; f; sleep 9", "Exit status"),
        ("python -c 'x = [bytearray(10**7) for _ in range(99)]'", "too much memory"),
        ("head -c 99000000 /dev/zero > big", "No space left"),
        ("yes", "bytes are left out here"),
        ("read line; cat; echo $?", "0"),
        ("exit 3", "Exit status 3. The shell ended"),
        ("set -e; false", "The shell ended"),
        ("exec sleep 99", "stopped after"),
        ("kill -9 -1; kill -9 1; kill -INT 1; kill -9 $$", "The shell ended"),
        ("kill -STOP $$", "stopped after"),
        ("echo 'unclosed", "unexpected EOF"),
        ("exec >/dev/null 2>&1 201>&-; PATH=", "No output"),
        ("chmod 0 /work; exit", "The shell ended"),
    ],
)
def test_a_careless_command_gets_a_clear_result_and_work_goes_on(box, command, told):
    box.bash("cd /tmp; kept=1; echo saved > /tmp/note")
    result = box.bash(command.replace("> big", "> /work/big"), timeout=2)
    assert told in str(result)
    assert len(result.output) < 8_100
    assert box.bash("echo $kept $PWD $(</tmp/note)").output.endswith("1 /tmp saved\n")
    assert box.python("6 * 7").output == "42\n"


@pytest.mark.parametrize(
    ("code", "told", "keeps_variables"),
    [
        ("while True: pass", "stopped after", True),
        ("import signal; signal.signal(2, signal.SIG_IGN)\nwhile True: pass", "stopped after", False),
        ("y = [bytearray(10**7) for _ in range(99)]", "too much memory", False),
        ("import os; os._exit(4)", "Exit status 4. The interpreter ended", False),
        ("import os; os.fork()", "", True),
    ],
)
def test_careless_python_does_too(box, code, told, keeps_variables):
    box.python("x = 1")
    assert told in str(box.python(code, timeout=2))
    assert (box.python("x").exit_status == 0) == keeps_variables


def test_a_timeout_spares_the_jobs_from_before(box):
    box.bash("sleep 98 &")
    assert box.bash("sleep 99", timeout=0.3)[1:3] == (124, True)
    assert box.bash("pgrep -a sleep | cut -d' ' -f2-").output == "sleep 98\n"


def test_wrecking_the_supervisor_is_no_outage(box):
    assert "started afresh" in str(box.bash("prlimit --pid 1 --cpu=0:0; yes", timeout=2))
    assert box.bash("echo fine").output == "fine\n"


def test_a_fork_has_the_files_folder_and_variables_and_goes_its_own_way(box):
    box.bash(
        "mkdir -p a/b; cd a; echo 1 > f; ln -s f l; touch -d 2020-01-02 f; chmod 0 b; x=(1 '2 3'); echo t > /tmp/t"
    )
    look = 'pwd; cat l /tmp/t; stat -c "%a %y" f; stat -c %a b; echo "${x[1]}"'
    before = box.bash(look)
    for other in (box.fork(), copy.deepcopy(box), pickle.loads(pickle.dumps(box))):
        with other:
            assert other.bash(look) == before
            other.bash("echo 2 > f; x=")
    assert box.bash(look) == before


def test_any_image_with_python_and_bash_will_do(containers):
    with Sandbox("turn-envs-test-base") as sandbox:
        assert sandbox.python("1 + 1").output == "2\n"


def test_limits_that_cannot_work_are_refused():
    with pytest.raises(ValueError, match="memory_mb can't be 100"):
        Sandbox(memory_mb=100)
