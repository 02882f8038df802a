"""The guards, on the model-written lines of users/lines.jsonl.

Each row is a turn with its moves, a right line and a subtly wrong one. Each line has the reply that a capable model
gave to the request to read it back. That model saw only the request, and never both lines of a turn.

users/relayed.jsonl has turns of whole episodes in which such a model listened, spoke and read back.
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


def turns(file):
    return [json.loads(row) for row in (Path(__file__).parent / "users" / file).read_text("utf-8").splitlines()]


def faults(sort, reader=READER, file="lines.jsonl"):
    """For each "right" or each "wrong" line, why it is refused, or ""."""
    found = []
    for turn in turns(file):
        outline, past = msgspec.convert(turn["outline"], Outline), [Exchange(*each) for each in turn["past"]]
        line = Line(outline, turn["speech"], past, vocabulary_of(turn["vocabulary"]))
        with patch.object(readback, "write", return_value=Completion({"content": turn[sort]["reading"]}, False, 0, 0)):
            found.append(line.fault(turn[sort]["line"], reader))
    return found
