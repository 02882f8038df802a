"""Python syntax that an agent wrote: parsed, never run."""

import ast
import threading
import warnings

_SOURCE = "<action>"
# Some CPython 3.11 and 3.12 releases count the parser's depth across threads, and fail when two parse at once.
_PARSER = threading.Lock()
warnings.filterwarnings("ignore", module=_SOURCE)  # such as the one for "\d" in a string


def parse_expression(text: str) -> ast.expr | None:
    """The syntax tree of `text`, or None if it is not one expression."""
    try:
        with _PARSER:
            return ast.parse(text.strip(), _SOURCE, "eval").body
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return None
