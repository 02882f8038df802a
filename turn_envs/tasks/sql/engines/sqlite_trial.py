"""Refusing SQL that would explode as it is compiled, where no budget reaches.

SQLite copies a CTE, a view or a subquery's column to each place that uses it, so a chain of them grows exponentially.
Its only limit on memory is for a whole process, so what might grow is first compiled in another.
"""

import json
import math
import re
import subprocess
import sys
from collections import Counter
from collections.abc import Sequence

_SAFE_SIZE = 1_000_000  # characters, once expanded
_NAME = re.compile(r"\b(?!(?:and|or|as|on|in|is|not|null|when|then|else|case|end|join|by)\b)[^\W\d]\w*+(?![.(])")
_PROGRAM = """
import json, sqlite3, sys
definitions, statement = json.load(sys.stdin)
connection = sqlite3.connect(":memory:")
connection.execute("PRAGMA hard_heap_limit = 30000000")
for sql in [*definitions, f"EXPLAIN {statement}"]:
    try:
        connection.execute(sql)
    except sqlite3.Error:
        pass
"""


def may_explode(text: str) -> bool:
    """Each SELECT multiplies the size by no more than the times that it repeats a name."""
    selects = text.lower().split("select")
    if len(selects) < 4:
        return False
    repeats = (max(Counter(_NAME.findall(each)).values(), default=1) for each in selects)
    return len(text) * math.prod(repeats) > _SAFE_SIZE


def explodes(definitions: Sequence[str], statement: str) -> bool:
    job, command = json.dumps([definitions, statement]).encode(), [sys.executable, "-I", "-S", "-c", _PROGRAM]
    try:
        return b"MemoryError" in subprocess.run(command, input=job, capture_output=True, timeout=5, check=False).stderr
    except subprocess.TimeoutExpired:
        return True
