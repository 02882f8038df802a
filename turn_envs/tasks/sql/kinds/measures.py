"""What a request counts, adds up or groups by."""

from typing import NamedTuple

from turn_envs.tasks.sql.draft import Draft
from turn_envs.tasks.sql.schema import Column, Table

_FUNCTIONS = {"SUM": "total", "AVG": "average", "MAX": "highest", "MIN": "lowest"}


class Measure(NamedTuple):
    sql: str
    label: str
    adds: bool = False


def facts(draft: Draft) -> list[Table]:
    """The tables with enough rows to sum up."""
    return [table for table in draft.schema.tables.values() if table.rows > 20]


def named_link(draft: Draft) -> Column:
    """From many rows to a table whose rows have names."""
    tables = draft.schema.tables
    links = [link for link in draft.schema.links if tables[link.ref].title and tables[link.table].rows > 20]
    link: Column = draft.pick(links)
    draft.taken.add(link.sql)
    return link


def number_of(draft: Draft, table: Table, *, adds: bool = False) -> Measure:
    """Never NULL, so that what to do with a missing one needs no saying."""
    terms = [name for name, term in draft.schema.terms.items() if term.table == table.name and term.is_measure]
    if terms and draft.wants_term:
        name = draft.pick(terms)
        return Measure(draft.term(name), name, True)
    column = draft.pick([column for column in table.of("number") if not column.null and (column.adds or not adds)])
    return Measure(column.sql, column.label, column.adds)


def aggregate(draft: Draft, table: Table, *, adds: bool = False) -> Measure:
    """Its label follows "the"."""
    if draft.rng.chance(0.3):
        return Measure("COUNT(*)", f"number of {table.many}", True)
    number = number_of(draft, table, adds=adds)
    function = "SUM" if adds else draft.pick(["SUM", "SUM"] * number.adds + ["AVG", "AVG", "MAX", "MIN"])
    return Measure(
        f"{function}({number.sql})", f"{_FUNCTIONS[function]} {number.label} of the {table.many}", function == "SUM"
    )


def grouping(draft: Draft, table: Table) -> Measure:
    """Its label follows "each"."""
    column = draft.pick([each for each in table.of("choice", "date") if not each.null and each.sql not in draft.taken])
    if column.kind == "choice":
        draft.taken.add(column.sql)
        return Measure(column.sql, f"value of the {column.label}" if column.label.endswith(" flag") else column.label)
    return month_of(draft, column)


def month_of(draft: Draft, column: Column) -> Measure:
    return Measure(f"MONTH({column.sql})", f"month (YYYY-MM, by {column.label})")


def at_least(draft: Draft, things: str) -> tuple[str, str]:
    """A comparison for a count, in SQL and in words."""
    if draft.can_blur("count"):
        return draft.blur("count", "plenty", {f">= {n}": f"at least {n}" for n in (2, 3, 4, 5)}), f"plenty of {things}"
    sign, words = draft.pick([(">=", "at least"), (">", "more than")])
    count = draft.rng.integer(2, 3)
    return f"{sign} {count}", f"{words} {count} {things}"


def how_many(draft: Draft) -> tuple[str, str]:
    if draft.can_blur("how_many") and draft.rng.chance(0.6):
        return draft.blur("how_many", "few", {str(n): str(n) for n in (2, 3, 4, 5, 6)}), "few"
    return (count := str(draft.rng.integer(3, 5))), count
