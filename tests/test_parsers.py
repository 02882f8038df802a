"""Each reader of text and files, on a sound sample with pieces cut out, moved and put in."""

import contextlib
import json
from pathlib import Path

import gymnasium as gym
import pytest
from hearing import acts_in
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from turn_envs import ToolError
from turn_envs.core.answers import Answer
from turn_envs.runs.report.page import write_report
from turn_envs.tasks.mafia.hearing import hear
from turn_envs.tasks.support.kit.arithmetic import calculate
from turn_envs.tasks.support.retail.wording import VOCABULARY as RETAIL
from turn_envs.tasks.support.telecom.wording import VOCABULARY as TELECOM
from turn_envs.tasks.terminal.code.options import CodeOptions
from turn_envs.tasks.terminal.code.outside import OutsideCode
from turn_envs.tasks.web.browser.parse import parse

SEEDED = settings(
    max_examples=60, derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
PIECES = ["", "\n", "\x00", "0", "-1", "1e999", "9" * 5000, "²", "null", "[]", "{}", '"', "(", ":", ",", "#", "@", "<"]
SPEECH = "Sorry, I can't return #W1234567. Your refund is $20.50 (2 x $10.25):\n1. Turn off the VPN\n2. Restart. OK?"
PAGE = """<base href="/a/"><form action="b"><label>Size <select name=s multiple><option selected>S</select></label>
<input type=number min=1 step=2 maxlength=3><textarea>x</textarea></form><table><td colspan=2><a href="?x=1">Go</a>"""
CONTRACT = """subject = "a lease"\nparties = ["landlord", "tenant"]
[[issues]]\nname = "rent"\noptions = ["$900", "$800"]\npoints = [[30, 0], [0, 40]]\n"""
DEAL = "<input> 1 4 2 3 3 0 </input> <dialogue> YOU: hi </dialogue> <partner_input> 1 1 2 0 3 3 </partner_input>\n"
REPOSITORY = {"image": "a", "request": "b", "test_files": {"t.py": "c"}, "test_command": "d", "timeout": 5}


@st.composite
def mangled(draw, text):
    for _ in range(draw(st.integers(1, 3))):
        start = draw(st.integers(0, len(text)))
        end, other = start + draw(st.integers(0, 12)), draw(st.integers(0, len(text)))
        piece = st.sampled_from(PIECES) | st.text(max_size=4) | st.just(text[other : other + 12])
        text = text[:start] + draw(piece) + text[end:]
    return text


def arithmetic(text):
    with contextlib.suppress(ToolError):
        calculate(None, text)


TEXTS = {
    "the customer": (SPEECH, lambda text: acts_in(text, RETAIL)),
    "the phone's owner": (SPEECH, lambda text: acts_in(text, TELECOM)),
    "Mafia's bots": ("I'm the cop. I checked player 3: mafia, so vote 3 and 4, not @5!", hear),
    "a number": ("About twenty-one, or 1,200.50", Answer("number", "21").is_given_by),
    "a date": ("The 5th of Sept, 2025-09-05 or 9/5", Answer("date", "2025-09-05").is_given_by),
    "arithmetic": ("(1.5 + 20) * -3 / 7", arithmetic),
    "a page": (PAGE, parse),
}


@pytest.mark.parametrize("name", TEXTS)
@SEEDED
@given(data=st.data())
def test_no_text_makes_its_reader_raise(name, data):
    sample, read = TEXTS[name]
    read(data.draw(mangled(sample)))


def begin(id, **options):
    gym.make(f"Turn/{id}-v0", **options).reset(seed=0)


def stored(name):
    return Path(__file__).with_name("runs").joinpath(name).read_text(encoding="utf-8")


FILES = {
    "levels.xsb": (
        "; One\n#######\n#@ $ .#\n#######\n\nTitle: Two\n5#|#@$.#|5#\n",
        lambda f: begin("Sokoban", tasks=f),
    ),
    "lease.toml": (CONTRACT, lambda file: begin("Negotiation", scenario="contract", issues=file)),
    "test.txt": (DEAL * 2, lambda file: begin("Negotiation", tasks=file)),
    "repositories.jsonl": (json.dumps(REPOSITORY), lambda file: OutsideCode.load(file, CodeOptions(tasks=str(file)))),
    "run.jsonl": (stored("format-1.jsonl"), write_report),
    "games.jsonl": (stored("format-1-tournament.jsonl"), write_report),
}


@pytest.mark.parametrize("name", FILES)
@SEEDED
@given(data=st.data())
def test_a_damaged_file_is_read_or_refused_by_name(name, tmp_path, data):
    (sample, read), file = FILES[name], tmp_path / name
    if not file.exists():
        file.write_text(sample, encoding="utf-8")
        read(file)
    file.write_text(data.draw(mangled(sample)), encoding="utf-8")
    try:
        read(file)
    except ValueError as error:
        assert name in str(error)
