"""What can be told of a query without running it."""

from collections.abc import Collection
from typing import Any, NamedTuple

import sqlglot
from sqlglot import TokenType, exp
from sqlglot.errors import SqlglotError

NO_TABLE, ONLY_LITERALS = "names no table", "selects only literals"


class Sorted(NamedTuple):
    """A query whose outermost part sorts."""

    unlimited: str  # up to the end of its ORDER BY
    offset: str  # an expression


def sorting_of(sql: str) -> Sorted | None:
    """Read from the tokens, so that the text stays as it was written."""
    depth, sorts, limit, skipped = 0, False, 0, "0"
    try:
        tokens = [token for token in sqlglot.tokenize(sql, "sqlite") if token.token_type != TokenType.SEMICOLON]
    except SqlglotError:
        return None
    for place, token in enumerate(tokens):
        kind = token.token_type
        depth += (kind == TokenType.L_PAREN) - (kind == TokenType.R_PAREN)
        if depth:
            continue
        # An older sqlglot gives two words where a comment stands between them.
        if kind == TokenType.ORDER_BY or f"{tokens[place - 1].text} {token.text}".upper() == "ORDER BY":
            sorts = True
        elif kind == TokenType.LIMIT:
            limit = place
        elif limit and kind == TokenType.OFFSET:
            skipped = sql[token.end + 1 : tokens[-1].end + 1]
        elif limit and kind == TokenType.COMMA:
            skipped = sql[tokens[limit].end + 1 : token.start]
    return Sorted(sql[: tokens[limit - 1].end + 1], skipped) if sorts else None


def constant_signs(sql: str, columns: Collection[str]) -> set[str]:
    """`columns` are the database's, in lower case: SQLite reads any other name in double quotes as text."""
    try:
        query = next(filter(None, sqlglot.parse(sql, "sqlite")))
    except (SqlglotError, RecursionError, StopIteration):
        return set()
    made_up = {cte.alias.lower() for cte in query.find_all(exp.CTE)}
    tables = [
        table for table in query.find_all(exp.Table) if table.name and (table.db or table.name.lower() not in made_up)
    ]
    aliases = {each.name.lower() for alias in query.find_all(exp.TableAlias) for each in alias.columns}
    known = {*columns, *aliases, *(alias.alias.lower() for alias in query.find_all(exp.Alias))}
    return {sign for sign, holds in ((NO_TABLE, not tables), (ONLY_LITERALS, _is_literal(query, known))) if holds}


def _is_literal(query: Any, known: set[str]) -> bool:
    branches, selected = [query], []
    while branches:
        branch = branches.pop()
        if isinstance(branch, exp.SetOperation):
            branches += [branch.left, branch.right]
        else:
            selected += branch.expressions
    return not any(_reads(node, known) for each in selected for node in each.walk())


def _reads(node: Any, known: set[str]) -> bool:
    if isinstance(node, exp.Column):
        return bool(node.table or not node.this.args.get("quoted") or node.name.lower() in known)
    return isinstance(node, exp.Star | exp.Count | exp.Sum | exp.Window | exp.Table)
