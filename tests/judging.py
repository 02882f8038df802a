"""The guards, on the model-written lines of users/lines.jsonl.

Each row is a turn with its moves, a right line and a subtly wrong one. Each line has the reply that a capable model
gave to the request to read it back. That model saw only the request, and never both lines of a turn.
"""

import json
from pathlib import Path
from unittest.mock import patch

import msgspec

from corpus.reading import vocabulary_of
from turn_envs.llm.server import Completion
from turn_envs.llm.spec import ModelSpec
from turn_envs.users.listen.protocol import Exchange
from turn_envs.users.speak import readback
from turn_envs.users.speak.modelled import Line
from turn_envs.users.speak.points import Outline

READER = ModelSpec.read({"model": "recorded", "base_url": "http://127.0.0.1:1/v1"}, "user")


def faults(sort, reader=READER):
    """For each "right" or each "wrong" line, why it is refused, or ""."""
    rows = (Path(__file__).parent / "users" / "lines.jsonl").read_text(encoding="utf-8").splitlines()
    found = []
    for turn in map(json.loads, rows):
        outline, past = msgspec.convert(turn["outline"], Outline), [Exchange(*each) for each in turn["past"]]
        line = Line(outline, turn["speech"], past, vocabulary_of(turn["vocabulary"]))
        with patch.object(readback, "write", return_value=Completion({"content": turn[sort]["reading"]}, False, 0, 0)):
            found.append(line.fault(turn[sort]["line"], reader))
    return found
