"""The kinds of question. Each names its columns and breaks its ties, so that the words determine the answer."""

import re

from turn_envs.core.lists import listed
from turn_envs.core.streams import Unfit
from turn_envs.tasks.sql.draft import Draft, Wish
from turn_envs.tasks.sql.kinds.conditions import condition_on, join, scope_of
from turn_envs.tasks.sql.kinds.measures import (
    aggregate,
    at_least,
    facts,
    grouping,
    how_many,
    month_of,
    named_link,
    number_of,
)
from turn_envs.tasks.sql.schema import Column, Table


def text(*sentences: str) -> str:
    return " ".join(filter(None, sentences))


def known_by(table: Table) -> tuple[str, str]:
    """The columns that tell which row is meant, in SQL and in words."""
    if not table.title:
        return f"{table.alias}.id", "ID"
    return f"{table.alias}.id, {table.title.sql}", f"ID and {table.title.label}"


def _ends(draft: Draft, link: Column) -> tuple[Table, Table]:
    return draft.schema.tables[link.ref], draft.table_of(link)


def listing(draft: Draft) -> Wish:
    table = draft.pick([table for table in draft.schema.tables.values() if table.rows > 9])
    shown = draft.rng.shuffled(table.of("name", "choice", "number", "date"))[: draft.rng.integer(1, 2)]
    shown = [column for column in table.columns.values() if column in shown]
    columns, labels = [f"{table.alias}.id", *(each.sql for each in shown)], ["ID", *(each.label for each in shown)]
    links, joins, blank = [link for link in table.of("ref") if draft.schema.tables[link.ref].title], "", ""
    if links and draft.rng.chance(0.5):
        link = draft.pick(links)
        parent = draft.schema.tables[link.ref]
        assert parent.title
        draft.taken.add(link.sql)
        joins = join(draft, link, "LEFT JOIN" if link.null else "JOIN")
        columns, labels = [*columns, parent.title.sql], [*labels, f"{parent.one} {parent.title.label}"]
        blank = draft.say("keep_blank", parent=parent.one) if link.null else ""
    scope, order, sorting = scope_of(draft, table), "", ""
    if (keys := [each for each in shown if each.kind in ("number", "date") and not each.null]) and draft.rng.chance(
        0.6
    ):
        falls = draft.rng.chance(0.5)
        first = ("earliest", "latest")[falls] if keys[0].kind == "date" else ("lowest", "highest")[falls]
        order = f" ORDER BY {keys[0].sql}{' DESC' * falls}, {table.alias}.id"
        sorting = draft.say("sorted", label=keys[0].label, first=first)
    words = text(draft.say("listing", rows=scope.says, columns=listed(labels)), blank, sorting)
    sql = f"SELECT {', '.join(columns)} {scope.source(joins=joins)}{order}"
    return Wish(words, sql, bool(order), subject=table, ids_of=table, rows_are=table.many)


def different_values(draft: Draft) -> Wish:
    table = draft.pick([table for table in draft.schema.tables.values() if table.rows > 12])
    if (links := table.of("ref")) and draft.rng.chance(0.6):
        link = draft.pick(links)
        draft.taken.add(link.sql)
        scope, parent = scope_of(draft, table), draft.schema.tables[link.ref]
        words = draft.say("count_different", parents=parent.many, have=link.has.format(scope.says))
        return Wish(words, f"SELECT COUNT(DISTINCT {link.sql}) {scope.source()}", subject=table)
    column = draft.pick([column for column in table.of("choice") if len(column.words) > 3])
    draft.taken.add(column.sql)
    scope = scope_of(draft, table)
    words = text(
        draft.say("different", label=column.label, rows=scope.says), draft.say("no_blanks") * bool(column.null)
    )
    known = [f"{column.sql} IS NOT NULL"] * bool(column.null)
    return Wish(words, f"SELECT DISTINCT {column.sql} {scope.source(*known)}", subject=table)


def figure(draft: Draft) -> Wish:
    table = draft.pick(facts(draft))
    measure, scope = aggregate(draft, table), scope_of(draft, table)
    if measure.sql == "COUNT(*)":
        words = draft.say("count", rows=scope.says)
    else:
        words = text(draft.say("figure", measure=measure.label), scope.sentence(draft))
    return Wish(words, f"SELECT {measure.sql} {scope.source()}", subject=table)


def days_between(draft: Draft) -> Wish:
    later = draft.pick([column for column in draft.schema.by_sql.values() if column.after])
    table = draft.table_of(later)
    earlier = table.columns[later.after]
    draft.taken.add(later.sql)
    scope, (function, word) = scope_of(draft, table), draft.pick([("AVG", "average"), ("SUM", "total")])
    asked = draft.say("days", word=word, many=table.many, earlier=earlier.label, later=later.label)
    words = text(asked, draft.say("skip", missing=later.missing) * bool(later.null), scope.sentence(draft))
    return Wish(words, f"SELECT {function}(DAYS({later.sql}, {earlier.sql})) {scope.source()}", subject=table)


def breakdown(draft: Draft, table: Table | None = None, conditions: int | None = None) -> Wish:
    table = table or draft.pick(facts(draft))
    group, measure = grouping(draft, table), aggregate(draft, table)
    having = only = ""
    if draft.level.reach > 1 and conditions is None and "MONTH" not in group.sql and draft.rng.chance(0.4):
        comparison, enough = at_least(draft, f"such {table.many}")
        having, only = f" HAVING COUNT(*) {comparison}", draft.say("having", enough=enough)
    scope = scope_of(draft, table, conditions)
    words = text(draft.say("breakdown", group=group.label, measure=measure.label), scope.sentence(draft))
    sql = f"SELECT {group.sql} AS item, {measure.sql} AS value {scope.source()} GROUP BY {group.sql}{having}"
    return Wish(
        text(words, only or draft.say("no_empty_groups", many=table.many)), sql, subject=table, values_are="figures"
    )


def per_parent(draft: Draft) -> Wish:
    link = named_link(draft)
    parent, child = _ends(draft, link)
    (columns, known), keeps_all = known_by(parent), draft.rng.chance(0.5)
    measure, scope = aggregate(draft, child, adds=keeps_all), scope_of(draft, child, joining=not keeps_all)
    asked = draft.say("per_parent", one=parent.one, known=known, measure=measure.label.replace("of the ", "of their "))
    words = text(
        asked, scope.sentence(draft), draft.say("with_zeros" if keeps_all else "without_zeros", many=parent.many)
    )
    if keeps_all:
        value = f"COUNT({child.alias}.id)" if measure.sql == "COUNT(*)" else f"COALESCE({measure.sql}, 0)"
        source = (
            f"FROM {parent.source} LEFT JOIN {child.source} ON {link.sql} = {parent.alias}.id AND {scope.sql}«more»"
        )
    else:
        value, source = measure.sql, scope.source(joins=join(draft, link))
    return Wish(
        words, f"SELECT {columns}, {value} AS value {source} GROUP BY {columns}", subject=child, values_are="figures"
    )


def top(draft: Draft) -> Wish:
    link = named_link(draft)
    parent, child = _ends(draft, link)
    columns, known = known_by(parent)
    numbers = [column for column in child.of("number") if column.adds and not column.null]
    if draft.can_blur("measure") and numbers and draft.rng.chance(0.7):
        readings = {"COUNT(*)": f"the ones with the most {child.many}"}
        for column in numbers:
            readings[f"SUM({column.sql})"] = f"the ones with the highest total {column.label}"
            readings[f"AVG({column.sql})"] = f"the ones with the highest average {column.label}"
        value, ranked = draft.blur("measure", "top", readings), f"in terms of {child.many}"
    else:
        measure = aggregate(draft, child, adds=True)
        value, ranked = measure.sql, f"by {measure.label.replace('of the ', 'of their ')}"
    (limit, count), scope = how_many(draft), scope_of(draft, child)
    words = text(
        draft.say("top", count=count, many=parent.many, ranked=ranked),
        scope.sentence(draft),
        draft.say("top_columns", known=known, many=parent.many),
    )
    source = scope.source(joins=join(draft, link))
    order = f"ORDER BY value DESC, {parent.alias}.id LIMIT {limit}"
    sql = f"SELECT {columns}, {value} AS value {source} GROUP BY {columns} {order}"
    return Wish(words, sql, True, subject=child, ids_of=parent, values_are="figures")


def _parents(draft: Draft, parent: Table, have: str, test: str, subject: Table | None) -> Wish:
    columns, known = known_by(parent)
    own = [condition_on(draft, parent)] if parent.rows > 9 and draft.rng.chance(0.2 * draft.level.reach) else []
    only = draft.say("among", rows=f"{parent.many} {parent.that} {own[0].says}") if own else ""
    words = text(
        draft.say("which", many=parent.many, that=parent.that, have=have), only, draft.say("show", known=known)
    )
    sql = f"SELECT {columns} FROM {parent.source} WHERE {' AND '.join([*(each.sql for each in own), test])}"
    return Wish(words, sql, subject=subject, ids_of=parent, rows_are=parent.many)


def without(draft: Draft) -> Wish:
    link = named_link(draft)
    parent, child = _ends(draft, link)
    scope = scope_of(draft, child)
    test = f"NOT EXISTS (SELECT 1 {scope.source(f'{link.sql} = {parent.alias}.id')})"
    return _parents(draft, parent, link.has.format(f"no {scope.says}"), test, child)


def with_enough(draft: Draft) -> Wish:
    link = named_link(draft)
    parent, child = _ends(draft, link)
    (comparison, enough), scope = at_least(draft, "{}"), scope_of(draft, child, 1)
    test = f"(SELECT COUNT(*) {scope.source(f'{link.sql} = {parent.alias}.id')}) {comparison}"
    return _parents(draft, parent, link.has.format(enough.format(scope.says)), test, child)


def one_but_not_another(draft: Draft) -> Wish:
    link = named_link(draft)
    parent, child = _ends(draft, link)
    first, second = condition_on(draft, child), condition_on(draft, child)
    if re.search(r"\bnot?\b", second.says):  # it would make a double negative
        raise Unfit
    test = "EXISTS (SELECT 1 FROM " + f"{child.source} WHERE {link.sql} = {parent.alias}.id AND " + "{})"
    have = link.has.format(f"{child.many} that {first.says}, but no {child.many} at all that {second.says}")
    return _parents(draft, parent, have, f"{test.format(first.sql)} AND NOT {test.format(second.sql)}", None)


def above_average(draft: Draft) -> Wish:
    table = draft.pick(facts(draft))
    number, group = number_of(draft, table), grouping(draft, table) if draft.rng.chance(0.5) else None
    if group and "MONTH" in group.sql:
        raise Unfit
    scope, (sign, side) = scope_of(draft, table), draft.pick([(">", "above"), ("<", "below")])
    peers = f"the ones among them with the same {group.label}" if group else "them all"
    words = draft.say("above_average", rows=scope.says, label=number.label, side=side, peers=peers)
    picked = (
        f"SELECT {table.alias}.id, {number.sql} AS value{f', {group.sql} AS item' if group else ''} {scope.source()}"
    )
    average = f"SELECT AVG(y.value) FROM picked y{' WHERE y.item = x.item' * bool(group)}"
    sql = f"WITH picked AS ({picked}) SELECT x.id, x.value FROM picked x WHERE x.value {sign} ({average})"
    return Wish(words, sql, ids_of=table, rows_are=table.many)


def ahead_of_the_rest(draft: Draft) -> Wish:
    link = named_link(draft)
    parent, child = _ends(draft, link)
    (columns, known), measure, scope = known_by(parent), aggregate(draft, child, adds=True), scope_of(draft, child)
    label = re.sub(rf"(?:the )?{child.many}$", f"those {child.many}", measure.label)
    words = text(
        draft.say("ahead", rows=scope.says, one=parent.one, many=parent.many, measure=label),
        draft.say("show_figure", known=known),
    )
    source = scope.source(*[f"{link.sql} IS NOT NULL"] * bool(link.null))
    totals = f"SELECT {link.sql} AS owner, {measure.sql} AS value {source} GROUP BY {link.sql}"
    sql = (
        f"WITH totals AS ({totals}) SELECT {columns}, x.value FROM totals x JOIN {parent.source} "
        f"ON {parent.alias}.id = x.owner WHERE x.value > (SELECT AVG(y.value) FROM totals y)"
    )
    return Wish(words, sql, ids_of=parent, rows_are=parent.many, values_are="figures")


def best_of_each(draft: Draft) -> Wish:
    link = named_link(draft)
    parent, child = _ends(draft, link)
    key = draft.pick([column for column in child.of("number", "date") if not column.null])
    falls, scope = draft.rng.chance(0.7), scope_of(draft, child)
    best = ("earliest", "latest")[falls] if key.kind == "date" else ("lowest", "highest")[falls]
    fields = {"parent": parent.one, "child": child.one, "best": best, "label": key.label}
    words = text(draft.say("best_of_each", **fields), scope.sentence(draft), draft.say("best_columns", **fields))
    place = f"ROW_NUMBER() OVER (PARTITION BY {link.sql} ORDER BY {key.sql}{' DESC' * falls}, {child.alias}.id)"
    source = scope.source(*[f"{link.sql} IS NOT NULL"] * bool(link.null))
    ranked = f"SELECT {link.sql} AS owner, {child.alias}.id, {key.sql} AS value, {place} AS place {source}"
    sql = f"WITH ranked AS ({ranked}) SELECT x.owner, x.id, x.value FROM ranked x WHERE x.place = 1"
    return Wish(words, sql, subject=child, ids_of=child)


def over_time(draft: Draft) -> Wish:
    table = draft.pick(facts(draft))
    month = month_of(draft, draft.pick([column for column in table.of("date") if not column.null]))
    measure, scope = aggregate(draft, table, adds=True), scope_of(draft, table)
    key, window = draft.pick([("running", "SUM(x.value)"), ("change", "x.value - LAG(x.value)")])
    words = text(draft.say("monthly", month=month.label, measure=measure.label), scope.sentence(draft), draft.say(key))
    months = f"SELECT {month.sql} AS item, {measure.sql} AS value {scope.source()} GROUP BY {month.sql}"
    trend = f"{window} OVER (ORDER BY x.item) AS trend"
    sql = f"WITH months AS ({months}) SELECT x.item, x.value, {trend} FROM months x ORDER BY x.item"
    return Wish(words, sql, True, subject=table)


def shares(draft: Draft) -> Wish:
    table = draft.pick(facts(draft))
    group, measure = grouping(draft, table), aggregate(draft, table, adds=True)
    key, window = draft.pick([("share", "100.0 * {0} / SUM({0}) OVER ()"), ("rank", "RANK() OVER (ORDER BY {0} DESC)")])
    scope = scope_of(draft, table)
    asked = draft.say("breakdown", group=group.label, measure=measure.label)
    words = text(asked, scope.sentence(draft), draft.say("no_empty_groups", many=table.many), draft.say(key))
    columns = f"{group.sql} AS item, {measure.sql} AS value, {window.format(measure.sql)} AS standing"
    return Wish(words, f"SELECT {columns} {scope.source()} GROUP BY {group.sql}", subject=table)
