"""The first process of a sandbox's container. It takes requests on standard input, and ends when that does.

As process 1 it is deaf to signals from inside, and it needs no thread or new process to clean up. A message is a
line of JSON, and then as many bytes as its "size" says. It needs Python 3.8 or later, and the standard library alone.
"""

from __future__ import annotations

import contextlib
import ctypes
import fcntl
import json
import os
import re
import resource
import select
import shlex
import shutil
import signal
import stat
import sys
import tarfile
import time
from typing import Any, Iterator

WORK, FOLDERS = "/work", ("/work", "/tmp", "/dev/shm")
LIBC, FS_IOC_GETFLAGS, IOPRIO_GET = ctypes.CDLL(None), 0x80086601, {"x86_64": 252, "aarch64": 31}
MAX_STATE = 1_000_000  # bytes of the shell's variables and functions
REPORT = '{ builtin printf "%s\\0%s\\0" "$?" "$PWD"; builtin declare -p; builtin printf "\\0"; builtin declare -f; builtin printf "\\0"; } >&201 2>/dev/null'  # noqa: E501
SHELLS_OWN = re.compile(
    r"declare -\S+ (?:BASH\w*|\w?UID|PPID|SHELLOPTS|FUNCNAME|GROUPS|S?RANDOM|LINENO|SECONDS|PWD|_)\b"
)
INTERPRETER = """
import ast, json, os, sys, traceback
def serve(requests, report, names):
    for line in requests:
        try:
            tree = ast.parse(json.loads(line), "<python>")
            last = tree.body.pop() if tree.body and isinstance(tree.body[-1], ast.Expr) else None
            exec(compile(tree, "<python>", "exec"), names)
            if last:
                sys.displayhook(eval(compile(ast.Expression(last.value), "<python>", "eval"), names))
            status = 0
        except SystemExit as error:
            status = error.code if isinstance(error.code, int) else int(error.code is not None)
        except BaseException as error:
            trace = None if isinstance(error, SyntaxError) else error.__traceback__.tb_next
            traceback.print_exception(type(error), error, trace)
            status = 1
        if os.getpid() != me:
            os._exit(status)
        os.write(report, b"%d\\0\\0\\0\\0" % status)
with open("/proc/self/oom_score_adj", "w") as file:
    file.write("1000")
requests, me = os.fdopen(os.dup(0)), os.getpid()
os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
os.set_inheritable(201, False)
sys.modules["__main__"] = main = type(sys)("__main__")
serve(requests, 201, vars(main))
"""
requests, replies = sys.stdin.buffer, sys.stdout.buffer


def processes() -> set[int]:
    return {int(name) for name in os.listdir("/proc") if name.isdigit()} - {1}


def kill_all_but(spared: set[int]) -> None:
    while left := processes() - spared:
        for pid in left if spared else [-1]:
            with contextlib.suppress(OSError):
                os.kill(pid, signal.SIGKILL)
        time.sleep(0.0002)
        reap()
        if spared and all(is_zombie(pid) for pid in processes() - spared):  # a spared parent has yet to collect them
            return


def is_zombie(pid: int) -> bool:
    with contextlib.suppress(OSError), open(f"/proc/{pid}/stat", "rb") as file:
        return file.read().rpartition(b")")[2].split()[0] == b"Z"
    return True


def reap() -> None:
    with contextlib.suppress(ChildProcessError):
        while (ended := os.waitpid(-1, os.WNOHANG))[0]:
            for session in (shell, python):
                if session.pid == ended[0]:
                    code = ended[1]
                    session.exit_status = 128 + os.WTERMSIG(code) if os.WIFSIGNALED(code) else os.WEXITSTATUS(code)


class Session:
    """A program that runs one piece of code after another, and reports on descriptor 201 when each is done."""

    def __init__(self, command: list[str], first_input: bytes = b"") -> None:
        self.command, self.first_input, self.pid = command, first_input, 0
        self.exit_status: int | None = 0
        self.pipes: list[int] = []  # to its input, and from its output and its reports
        self.state = ""  # shell code that brings back the folder, the variables and the functions

    def start(self) -> None:
        self.close()
        (their_input, to), (output, their_output), (reports, their_reports) = os.pipe(), os.pipe(), os.pipe()
        self.pipes, self.pid = [to, output, reports], os.fork()
        if not self.pid:
            try:
                for source, target in ((their_input, 0), (their_output, 1), (their_output, 2), (their_reports, 201)):
                    os.dup2(source, target)
                os.setsid()
                os.nice(10)  # the supervisor gets its turn among any number of busy processes
                os.umask(0o022)
                os.chmod(WORK, os.stat(WORK).st_mode | stat.S_IXUSR)
                os.chdir(WORK)
                for number in (signal.SIGPIPE, signal.SIGXFSZ):
                    signal.signal(number, signal.SIG_DFL)
                os.execvp(self.command[0], self.command)
            finally:
                os._exit(127)
        for each in (their_input, their_output, their_reports):
            os.close(each)
        with contextlib.suppress(BrokenPipeError):
            os.write(to, self.first_input)
        for each in self.pipes:
            os.set_blocking(each, False)
        self.exit_status = None

    def close(self) -> None:
        for each in self.pipes:
            os.close(each)
        self.pipes = []

    def run(self, code: str, timeout: float, max_output: int) -> tuple[dict[str, Any], bytes]:
        reap()
        prelude = ""
        if self.exit_status is not None:
            self.start()
            prelude = self.state
        line = (
            f"{prelude}builtin eval {shlex.quote(code)} </dev/null >&202 2>&1 201>&- 202>&-; {REPORT}"
            if self is shell
            else json.dumps(code)
        )
        spared, output = processes() - {self.pid}, Output(max_output)
        report = self.wait(
            f"{'exec 202>&1; ' * (self is shell)}\n{line}\n".lstrip().encode(errors="replace"), output, timeout
        )
        is_late = report is None and self.exit_status is None
        if is_late and self is python:
            os.kill(self.pid, signal.SIGINT)  # which spares its variables
            report = self.wait(b"", output, 0.5)
        if is_late:
            kill_all_but(spared | {self.pid} if report else spared)
        output.drain(self.pipes[1])
        status = int(report[0]) if report and re.fullmatch("-?[0-9]{1,9}", report[0]) else self.exit_status
        if report and self is shell and report[1]:
            variables = [each for each in re.split(r"(?m)^(?=declare -)", report[2]) if not SHELLS_OWN.match(each)]
            self.state = f"builtin cd -- {shlex.quote(report[1])} 2>/dev/null\n{''.join(variables)}\n{report[3]}\n"
        return {
            "status": 124 if is_late else status,
            "timed_out": is_late,
            "ended": not report,
            "omitted": output.omitted,
        }, output.kept()

    def wait(self, unsent: bytes, output: Output, timeout: float) -> list[str] | None:
        """Its report, or None if it has ended or the time is up."""
        (to, out, reports), report, marks = self.pipes, b"", 0
        deadline, sources = time.monotonic() + timeout, [0, out, reports]
        while marks < 4:
            if time.monotonic() > deadline or self.exit_status is not None:
                return None
            readable, writable, _ = select.select(sources, [to] * bool(unsent), [], 0.002 if len(sources) < 3 else 0.02)
            if 0 in readable:  # the host sends nothing in mid-call, so it is gone
                os._exit(0)
            with contextlib.suppress(BrokenPipeError):
                unsent = unsent[os.write(to, unsent) :] if writable else unsent
            for source in readable:
                chunk = os.read(source, 1 << 16)
                if not chunk:
                    sources.remove(source)
                elif source == out:
                    output.add(chunk)
                else:
                    report, marks = report[: MAX_STATE + 1] + chunk, marks + chunk.count(b"\0")
            if marks < 4:
                reap()
        parts = report.decode(errors="replace").split("\0")
        return parts if len(report) <= MAX_STATE else [parts[0], ""]


class Output:
    """Its start and its end, where errors are."""

    def __init__(self, limit: int) -> None:
        self.limit, self.data, self.omitted = limit, b"", 0

    def add(self, chunk: bytes) -> None:
        self.data += chunk
        if (excess := len(self.data) - self.limit) > 0:
            self.data, self.omitted = (
                self.data[: self.limit // 2] + self.data[self.limit // 2 + excess :],
                self.omitted + excess,
            )

    def drain(self, source: int) -> None:
        with contextlib.suppress(BlockingIOError):
            self.add(os.read(source, 1 << 20))

    def kept(self) -> bytes:
        note = f"\n[Cut: {self.omitted:,} bytes are left out here.]\n".encode() if self.omitted else b""
        return self.data[: self.limit // 2] + note + self.data[self.limit // 2 :]


def open_file(path: str, flags: int) -> Any:
    """A pipe or a device could block for ever, and /proc would show the supervisor's own."""
    path = os.path.realpath(os.path.join(WORK, path))
    if path.startswith("/proc/") or (os.path.exists(path) and not os.path.isfile(path)):
        raise OSError(22, "Not a regular file")
    if flags:
        os.makedirs(os.path.dirname(path), exist_ok=True)
    return os.fdopen(os.open(path, flags | os.O_NONBLOCK, 0o644), "wb" if flags else "rb")


def unlocked(path: str, modes: dict[str, int]) -> Iterator[str]:
    """It and all below it, made readable. `modes` gets what they were."""
    with contextlib.suppress(OSError):
        info = os.lstat(path)
        is_folder = stat.S_ISDIR(info.st_mode)
        wanted = 0o700 if is_folder else 0o400
        if info.st_mode & wanted != wanted:
            modes[path] = stat.S_IMODE(info.st_mode)
            os.chmod(path, info.st_mode | wanted)
        yield path
        for name in sorted(os.listdir(path)) if is_folder else ():
            yield from unlocked(os.path.join(path, name), modes)


class Frames:
    def write(self, data: bytes) -> None:
        reply({"more": True}, data)


class Padded:
    """A file that shrinks while it is read must still fill its place in the archive."""

    def __init__(self, file: Any) -> None:
        self.file = file

    def read(self, size: int = -1) -> bytes:
        return bytes(self.file.read(size).ljust(size, b"\0"))


def save(folders: list[str], limit: int) -> None:
    """The files, as a tar stream. A socket, or a sparse file larger than the disk, is only marked, as a device."""
    modes: dict[str, int] = {}
    frames: Any = Frames()
    with tarfile.open(fileobj=frames, mode="w|", bufsize=1 << 20) as archive:
        for path in (each for folder in folders for each in unlocked(folder, modes)):
            with contextlib.suppress(OSError), contextlib.ExitStack() as stack:
                if not (entry := archive.gettarinfo(path)) or entry.size > limit:
                    entry = tarfile.TarInfo(path[1:])
                    entry.type = tarfile.CHRTYPE
                entry.mode, limit = modes.get(path, entry.mode), limit - entry.size
                archive.addfile(entry, Padded(stack.enter_context(open_file(path, 0))) if entry.isreg() else None)
    for path, mode in reversed(modes.items()):
        with contextlib.suppress(OSError):
            os.chmod(path, mode)


class Body:
    def __init__(self, size: int) -> None:
        self.left = size

    def read(self, size: int) -> bytes:
        data = requests.read(min(size, self.left))
        self.left -= len(data)
        return data


def traces() -> list[object]:
    """What code could leave behind that a wipe doesn't reach."""
    found: list[object] = [os.getpriority(os.PRIO_PROCESS, 0), os.sched_getaffinity(0), os.sched_getscheduler(0)]
    if number := IOPRIO_GET.get(os.uname().machine):
        found.append(LIBC.syscall(number, 1, 0))
    found += [resource.getrlimit(each) for each in range(16)]
    for path in ("sysvipc/shm", "sysvipc/msg", "sysvipc/sem", "net/snmp"):  # the last counts any use of loopback
        with contextlib.suppress(OSError), open(f"/proc/{path}") as file:
            found.append(file.read())
    for folder in (*FOLDERS, "/dev/mqueue"):
        with contextlib.suppress(OSError):
            found += [os.listdir(folder), os.stat(folder).st_mode, os.listxattr(folder)]
            descriptor = os.open(folder, os.O_RDONLY)
            try:
                found.append(fcntl.ioctl(descriptor, FS_IOC_GETFLAGS, bytes(8)))
            finally:
                os.close(descriptor)
    return found


def wipe() -> bool:
    kill_all_but(set())
    python.close()
    shell.state = ""
    for folder, mode in FIRST_MODES.items():
        with contextlib.suppress(OSError):
            for path in reversed(list(unlocked(folder, {}))[1:]):
                (os.rmdir if stat.S_ISDIR(os.lstat(path).st_mode) else os.unlink)(path)
            os.utime(folder)
            os.chmod(folder, mode)
    is_clean = traces() == FIRST_TRACES
    shell.start()
    return is_clean


def handle(request: dict[str, Any], body: Any) -> tuple[dict[str, Any], bytes]:
    kind = request["do"]
    if kind in ("bash", "python"):
        was_crowded = clear_if_crowded(request["max_processes"])
        result, output = (shell if kind == "bash" else python).run(
            request["code"], request["timeout"], request["max_output"]
        )
        return {**result, "crowded": clear_if_crowded(request["max_processes"]) or was_crowded}, output
    if kind == "read":
        with open_file(request["path"], 0) as file:
            return {}, file.read(request["limit"] + 1)
    if kind == "write":
        with open_file(request["path"], os.O_WRONLY | os.O_CREAT | os.O_TRUNC) as file:
            shutil.copyfileobj(body, file)
    elif kind == "save":
        save(request["folders"], request["limit"])
        return {"state": shell.state}, b""
    elif kind == "restore":
        shell.state = request["state"]
        if shell.state:  # only a new shell takes it up
            kill_all_but(set())
        with tarfile.open(fileobj=body, mode="r|", errorlevel=0) as archive:
            archive.extraction_filter = lambda entry, path: entry  # the container is the limit of what it can reach
            archive.extractall("/")
    elif kind == "wipe":
        return {"is_clean": wipe()}, b""
    return {}, b""


def clear_if_crowded(limit: int) -> bool:
    """Near the limit nothing new could start, not even a command to end the others."""
    reap()
    is_crowded = len(processes()) >= limit - 4
    if is_crowded:
        kill_all_but(set())
    return is_crowded


def reply(message: dict[str, Any], data: bytes) -> None:
    replies.write(json.dumps({**message, "size": len(data)}).encode() + b"\n" + data)
    replies.flush()


def main() -> None:
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # process 1 gets only the signals that it has a handler for
    LIBC.prctl(4, 0, 0, 0, 0)  # PR_SET_DUMPABLE: its memory and descriptors are closed to its own user
    sys.setrecursionlimit(10_000)
    shell.start()
    for line in requests:
        request = json.loads(line)
        body = Body(request["size"])
        try:
            message, data = handle(request, body)
        except OSError as error:
            message, data = {"errno": error.errno, "error": error.strerror}, b""
        while body.read(1 << 20):
            pass
        reply(message, data)


# Both offer themselves first when memory runs out.
shell = Session(["bash", "--norc", "--noprofile"], b"echo 1000 >/proc/self/oom_score_adj\n")
python = Session([sys.executable, "-u", "-c", INTERPRETER])
FIRST_MODES, FIRST_TRACES = {folder: stat.S_IMODE(os.stat(folder).st_mode) for folder in FOLDERS}, traces()
main()
