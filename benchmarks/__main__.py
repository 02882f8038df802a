"""Measure everything, and write docs/benchmarks.md.

    pip install . -r benchmarks/requirements.txt
    python -m benchmarks DATA [SECTION ...]

Exits with 1 if a target is missed.
"""

import importlib
import os
import platform
import re
import subprocess
import sys
from contextlib import redirect_stdout
from importlib.metadata import version
from pathlib import Path

SECTIONS = ["expert", "audit", "support", "listener", "customer", "honesty", "sql", "web", "sokoban", "sandboxes"]
SECTIONS += ["games", "bots", "concurrency", "scaling", "length"]
ROOT = Path(__file__).parents[1]
PAGE = ROOT / "docs" / "benchmarks.md"
HEAD = """# Benchmarks

Measured on {machine}.

```bash
pip install . -r benchmarks/requirements.txt
python -m benchmarks DATA    # writes this page; name sections after DATA to measure only those
```

It needs Linux, root, Docker and `chromium`. `DATA` holds τ²-bench's `data/tau2` as `tau2`,
`sql/chinook/chinook.sqlite`, `sokoban/boxoban` (each level file with a `.optimal.jsonl`), `sokoban/microban` and
`agent-messages/labelled.jsonl`. Times are CPU time unless a section says otherwise. A **yardstick** is one `json.loads`
of τ²-bench's retail `db.json`, measured anew in each round, so that a busy spell affects both sides of a ratio.
"""
# Ray calls out as it starts, so it gets a network with nothing but loopback.
ISOLATED = ["unshare", "-n", "bash", "-c", 'ip link set lo up && exec "$@"', "_"]


def machine():
    cpu = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    memory = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") / 2**30
    software = f"Python {platform.python_version()} and Gymnasium {version('gymnasium')}"
    return f"{os.cpu_count()} cores of {cpu[1] if cpu else platform.machine()} and {memory:.0f} GB, with {software}"


def section(name, data):
    with redirect_stdout(sys.stderr):  # peers print
        module = importlib.import_module(f"benchmarks.{name}")
        return "\n\n".join([f"## {module.__doc__.strip()}", *module.measure(Path(data))]) + "\n"


def measured(name, data):
    """In a process of its own, so that no section's memory or imports count in another."""
    program = "import sys; from benchmarks.__main__ import section; print(end=section(*sys.argv[1:]))"
    command = [*ISOLATED * (name == "scaling"), sys.executable, "-c", program, name, data]
    return subprocess.check_output(command, cwd=ROOT, text=True, encoding="utf-8")


def on_the_page():
    """Its head, and its sections by name."""
    head, *rest = re.split(r"\n<!-- (\w+) -->\n", PAGE.read_text(encoding="utf-8"))
    return head, dict(zip(rest[::2], rest[1::2], strict=True))


def main(data, *names):
    data, head = Path(data).expanduser().resolve(), HEAD.format(machine=machine())
    if not (data / "tau2").is_dir() or not set(names) <= set(SECTIONS):
        return f"{__doc__}\nDATA must hold tau2/. The sections are: {', '.join(SECTIONS)}."
    is_missed = False
    for name in names or SECTIONS:
        print(text := measured(name, data), flush=True)
        old_head, sections = on_the_page()
        head = old_head if names else head
        sections[name] = text if machine() in head else f"{text}\nThis section was measured on {machine()}.\n"
        body = "".join(f"\n<!-- {each} -->\n{sections[each]}" for each in SECTIONS if each in sections)
        PAGE.write_text(head + body, encoding="utf-8")
        is_missed |= "**missed**" in text
    return is_missed


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]) if sys.argv[1:] else __doc__)
