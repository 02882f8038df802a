"""Which rows a request is about. Each condition is SQL, and what can be said of the rows that meet it."""

import calendar
from collections.abc import Callable
from datetime import date
from typing import NamedTuple

from turn_envs.core.answers import MONTHS
from turn_envs.core.lists import listed
from turn_envs.tasks.sql.draft import WORDING, Draft
from turn_envs.tasks.sql.engines.snapshots import literal
from turn_envs.tasks.sql.schema import Column, Table

_COMPARISONS = {">": "more than", ">=": "at least", "<": "less than", "<=": "at most"}
_WHEN = {"<": "before", "<=": "on or before", ">": "after", ">=": "on or after"}


class Condition(NamedTuple):
    sql: str
    says: str


class Scope(NamedTuple):
    """A table's rows, narrowed by conditions on it or on what it refers to."""

    table: Table
    conditions: list[Condition]
    joins: str = ""

    @property
    def sql(self) -> str:
        return " AND ".join(each.sql for each in self.conditions)

    @property
    def says(self) -> str:
        """Such as "orders that are pending and were placed in 2024"."""
        said = listed([each.says for each in self.conditions])
        return f"{self.table.many} {self.table.that} {said}" if said else self.table.many

    def where(self, *also: str) -> str:
        """With a mark for a follow-up's further condition."""
        parts = [*also, *(each.sql for each in self.conditions)]
        return f"WHERE {' AND '.join(parts)}«more»" if parts else "«only»"

    def source(self, *also: str, joins: str = "") -> str:
        return f"FROM {self.table.source}{joins}{self.joins} {self.where(*also)}"

    def sentence(self, draft: Draft, key: str = "only") -> str:
        return draft.say(key, rows=self.says) if self.conditions else ""


def scope_of(draft: Draft, table: Table, count: int | None = None, *, joining: bool = True) -> Scope:
    """A condition on another table comes last, so that no later one could be read as belonging to it."""
    count = draft.rng.integer(*draft.level.conditions) if count is None else count
    links = [link for link in table.of("ref") if link.sql not in draft.taken]
    reaches = bool(count and links and draft.rng.chance(0.4 if draft.level.reach > 1 else 0.3))
    conditions = [condition_on(draft, table) for _ in range(count - reaches)]
    if not reaches:
        return Scope(table, conditions)
    condition, joins = _through(draft, draft.pick(links), draft.level.reach, joining)
    return Scope(table, [*conditions, condition], joins)


def _through(draft: Draft, link: Column, reach: int, joining: bool) -> tuple[Condition, str]:
    parent = draft.schema.tables[link.ref]
    draft.taken.add(link.sql)
    further = [each for each in parent.of("ref") if each.sql not in draft.taken]
    if reach > 1 and further and draft.rng.chance(0.35):
        inner, joins = _through(draft, draft.pick(further), reach - 1, joining)
    else:
        inner, joins = condition_on(draft, parent), ""
    says = link.says.format(f"{parent.many} {parent.that} {inner.says}")
    if joining:
        return Condition(inner.sql, says), join(draft, link) + joins
    return Condition(f"{link.sql} IN (SELECT {parent.alias}.id FROM {parent.source} WHERE {inner.sql})", says), ""


def join(draft: Draft, link: Column, kind: str = "JOIN") -> str:
    parent = draft.schema.tables[link.ref]
    return f" {kind} {parent.source} ON {parent.alias}.id = {link.sql}"


def condition_on(draft: Draft, table: Table) -> Condition:
    free = [column for column in table.of("choice", "number", "date") if column.sql not in draft.taken]
    if vague := _vague(draft, free):
        return vague
    terms = [name for name, term in draft.schema.terms.items() if term.table == table.name and not term.is_measure]
    terms = [name for name in terms if not draft.overlaps(name)]
    if draft.wants_term and terms:
        name = draft.pick(terms)
        sql = draft.term(name)
        draft.taken.update(column.sql for column in free if column.sql in sql)
        return Condition(sql, f"qualify as {draft.schema.terms[name].many or name + 's'}")
    blank = [link for link in table.of("ref") if link.null and link.sql not in draft.taken]
    column = draft.pick(free + free + blank)
    _take(draft, column)
    if column.kind == "ref" or (column.null and draft.rng.chance(0.25)):
        return Condition(f"{column.sql} IS NULL", column.missing)
    return _BY_KIND[column.kind](draft, column)


def _take(draft: Draft, column: Column) -> None:
    """Two dates of one row lie close together, so conditions on both would mostly contradict each other."""
    twins = draft.table_of(column).of("date") if column.kind == "date" else [column]
    draft.taken.update(each.sql for each in twins)


def spoken(column: Column, stored: int) -> str:
    text = column.unit.format(f"{stored // column.scale:,}")
    return text.removesuffix("s") if stored == column.scale and text.startswith("1 ") else text


def _compared(column: Column, sign: str, limit: int) -> str:
    is_counted = sign == "<" and column.unit.split()[-1] in WORDING["counted_units"]
    return f"{'fewer than' if is_counted else _COMPARISONS[sign]} {spoken(column, limit)}"


def day_in_words(day: date) -> str:
    return f"{MONTHS[day.month - 1]} {day.day}, {day.year}"


def some_day(draft: Draft, column: Column) -> date:
    """In the middle of the column's years."""
    first, last = _years(draft, column)
    months = 12 * (last - first + 1)
    year, month = divmod(12 * first + draft.rng.integer(months // 4, 3 * months // 4), 12)
    return date(year, month + 1, draft.pick((1, 1, 10, 15, 20)))


def _years(draft: Draft, column: Column) -> tuple[int, int]:
    years = column.dates or draft.table_of(column).columns[column.after].dates
    assert years
    return years


def _middle(column: Column) -> list[int]:
    amounts = column.amounts
    return amounts[max(len(amounts) // 4, 1) : -max(len(amounts) // 4, 1)]


def _choice(draft: Draft, column: Column) -> Condition:
    words, roll = column.words, draft.rng.random()
    one, other, *rest = draft.rng.shuffled(words)
    if roll < 0.25 and rest:
        either = f"{words[one]} or {words[other]}"
        return Condition(f"{column.sql} IN ({literal(one)}, {literal(other)})", column.says.format(either))
    verb, _, complement = column.says.partition(" ")
    if roll < 0.45 and rest:
        negated = f"{verb} not" if verb in ("are", "were") else f"do not {verb}"
        sql, says = f"{column.sql} <> {literal(one)}", f"{negated} {complement.format(words[one])}"
        if not column.null:
            return Condition(sql, says)
        return Condition(f"({sql} OR {column.sql} IS NULL)", f"{says} (including those that {column.missing})")
    return Condition(f"{column.sql} = {literal(one)}", column.says.format(words[one]))


def _number(draft: Draft, column: Column) -> Condition:
    """Where NULL could be taken for 0, the words say what becomes of it."""
    middle = _middle(column)
    if len(middle) > 3 and draft.rng.chance(0.15):
        low, high = draft.pick(middle[: len(middle) // 2]), draft.pick(middle[len(middle) // 2 :])
        span = f"between {spoken(column, low).split()[0]} and {spoken(column, high)} inclusive"
        return Condition(f"{column.sql} BETWEEN {low} AND {high}", column.says.format(span))
    sign, limit = draft.pick(list(_COMPARISONS)), draft.pick(middle)
    says = column.says.format(_compared(column, sign, limit))
    aside = f" (leaving out those that {column.missing})" if column.null and "<" in sign else ""
    return Condition(f"{column.sql} {sign} {limit}", says + aside)


def _period(draft: Draft, column: Column) -> tuple[str, str]:
    """SQL with a gap for the column, and words."""
    day, months = some_day(draft, column), draft.pick((1, 3, 3, 6, 12, 12))
    first = (day.month - 1) // months * months + 1
    last = first + months - 1
    words = {
        1: MONTHS[first - 1] + " ",
        3: f"Q{last // 3} ",
        6: f"the {('first', 'second')[first > 1]} half of ",
        12: "",
    }
    end = date(day.year, last, calendar.monthrange(day.year, last)[1])
    return f"{{}} BETWEEN '{date(day.year, first, 1)}' AND '{end}'", f"{words[months]}{day.year}"


def _date(draft: Draft, column: Column) -> Condition:
    if draft.table_of(column).rows > 25 and draft.rng.chance(0.5):
        sql, period = _period(draft, column)
        return Condition(sql.format(column.sql), column.says.format(f"in {period}"))
    sign, day = draft.pick(list(_WHEN)), some_day(draft, column)
    return Condition(f"{column.sql} {sign} '{day}'", column.says.format(f"{_WHEN[sign]} {day_in_words(day)}"))


_BY_KIND: dict[str, Callable[[Draft, Column], Condition]] = {"choice": _choice, "number": _number, "date": _date}
_TOPICS = {"choice": "group", "number": "limit", "date": "period"}


def _vague(draft: Draft, free: list[Column]) -> Condition | None:
    candidates = [column for column in free if column.vague and draft.can_blur(_TOPICS[column.kind])]
    candidates += [column for column in free if column.after and draft.can_blur("which_date")]
    if not candidates:
        return None
    column = draft.pick(candidates)
    _take(draft, column)
    table = draft.table_of(column)
    if column.after and draft.can_blur("which_date") and (not column.vague or draft.rng.chance(0.5)):
        sql, period = _period(draft, column)
        both = table.columns[column.after], column
        readings = {sql.format(each.sql): f"the ones that {each.says.format('then')}" for each in both}
        return Condition(draft.blur("which_date", f"date from {period}", readings), f"date from {period}")
    if column.kind == "choice":
        pairs = [sorted(draft.rng.shuffled(column.values)[: draft.rng.integer(2, 3)]) for _ in range(8)]
        readings = {f"{column.sql} IN ({', '.join(map(literal, pair))})": listed(pair) for pair in pairs}
    elif column.kind == "number":
        sign, middle = "<" if column.low else ">=", _middle(column)
        amounts = {limit: _compared(column, sign, limit) for limit in middle[:: len(middle) // 6 + 1]}
        readings = {
            f"{column.sql} {sign} {limit}": f"that they {column.says.format(text)}" for limit, text in amounts.items()
        }
    else:
        days = {some_day(draft, column).replace(day=1) for _ in range(8)}
        says = f"that they {column.says}"
        readings = {f"{column.sql} >= '{day}'": says.format(f"on or after {day_in_words(day)}") for day in sorted(days)}
    return Condition(draft.blur(_TOPICS[column.kind], column.word, readings), column.vague)
