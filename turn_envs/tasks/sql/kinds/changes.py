"""The kinds of change, to rows and to the schema."""

from turn_envs.core.lists import listed
from turn_envs.tasks.sql.draft import Draft, Wish
from turn_envs.tasks.sql.engines.snapshots import literal
from turn_envs.tasks.sql.kinds.conditions import day_in_words, scope_of, some_day, spoken
from turn_envs.tasks.sql.kinds.measures import aggregate, facts, named_link
from turn_envs.tasks.sql.kinds.queries import text
from turn_envs.tasks.sql.schema import Column, Table

_NEW_ID = 500  # above every generated one


def _leaves(draft: Draft) -> list[Table]:
    """Nothing refers to them, so their rows can go."""
    return [table for table in facts(draft) if all(link.ref != table.name for link in draft.schema.links)]


def _stem(table: Table) -> str:
    return table.one.split()[-1]


def new_value(draft: Draft, table: Table) -> tuple[str, str]:
    """An assignment to a choice, and what is true of the rows afterwards."""
    column = draft.pick([column for column in table.of("choice") if column.sql not in draft.taken])
    value = draft.pick(list(column.words))
    draft.taken.add(column.sql)
    return f"{column.name} = {literal(value)}", column.says.format(column.words[value])


def relabel(draft: Draft) -> Wish:
    table = draft.pick([table for table in draft.schema.tables.values() if table.rows > 12])
    (assignment, says), scope = new_value(draft, table), scope_of(draft, table, joining=False)
    sql = f"UPDATE {table.name} AS {table.alias} SET {assignment} WHERE {scope.sql}"
    return Wish(draft.say("relabel", rows=scope.says, says=says), sql, changes=table)


def increase(draft: Draft) -> Wish:
    table = draft.pick([table for table in draft.schema.tables.values() if table.rows > 9])
    column = draft.pick([column for column in table.of("number") if not column.null])
    amounts = [(column.amounts[1] - column.amounts[0]) * times for times in (1, 2, 3, 4, 5)]
    if draft.can_blur("amount"):
        sql, by = draft.blur("amount", "a little", {str(each): spoken(column, each) for each in amounts}), "a little"
    else:
        sql, by = str(amount := draft.pick(amounts)), spoken(column, amount)
        by = f"by {by.split()[0] if column.label.startswith('number of') else by}"
    scope = scope_of(draft, table, joining=False)
    words = draft.say("increase", label=column.plain_label, by=by, rows=scope.says)
    sql = f"UPDATE {table.name} AS {table.alias} SET {column.name} = {column.name} + {sql} WHERE {scope.sql}"
    sequel = Wish(
        draft.say("new_average", label=column.label, many=table.many), f"SELECT AVG({column.sql}) FROM {table.source}"
    )
    return Wish(words, sql, changes=table, sequel=sequel)


def delete(draft: Draft) -> Wish:
    table = draft.pick(_leaves(draft))
    scope = scope_of(draft, table, joining=False)
    return Wish(
        draft.say("delete", rows=scope.says),
        f"DELETE FROM {table.name} AS {table.alias} WHERE {scope.sql}",
        changes=table,
    )


def archive(draft: Draft) -> Wish:
    table = draft.pick(_leaves(draft))
    scope, name = scope_of(draft, table, joining=False), f"old_{table.name}"
    sql = (
        f"CREATE TABLE {name} AS SELECT {table.alias}.* FROM {table.source} WHERE {scope.sql};\n"
        f"DELETE FROM {table.name} WHERE id IN (SELECT id FROM {name})"
    )
    sequel = Wish(draft.say("count_archive", name=name, many=table.many), f"SELECT COUNT(*) FROM {name}")
    return Wish(draft.say("archive", rows=scope.says, name=name, table=table.name), sql, changes=table, sequel=sequel)


def insert(draft: Draft) -> Wish:
    table = draft.pick(_leaves(draft))
    key = _NEW_ID + draft.rng.integer(1, 99)
    given = {column.name: _cell(draft, column) for column in table.columns.values() if not column.null}
    values = ", ".join(sql for sql, _ in given.values())
    sql = f"INSERT INTO {table.name} (id, {', '.join(given)}) VALUES ({key}, {values})"
    words = draft.say("insert", one=table.one, id=key, details="; ".join(said for _, said in given.values()))
    return Wish(text(words, draft.say("rest_blank") * (len(given) < len(table.columns))), sql, changes=table)


def _cell(draft: Draft, column: Column) -> tuple[str, str]:
    label = column.plain_label
    if column.ref:
        return str(key := draft.rng.integer(1, 4)), f"{label}: {key}"
    if column.kind == "choice":
        return literal(value := draft.pick(list(column.words))), f"{label}: {column.words[value]}"
    if column.kind == "number":
        return str(amount := draft.pick(column.amounts)), f"{label}: {spoken(column, amount)}"
    return f"'{(day := some_day(draft, column))}'", f"{label}: {day_in_words(day)}"


def repeat(draft: Draft) -> Wish:
    table = draft.pick(_leaves(draft))
    scope, columns = scope_of(draft, table, joining=False), list(table.columns.values())
    sql = (
        f"INSERT INTO {table.name} (id, {', '.join(table.columns)}) SELECT {table.alias}.id + 1000, "
        f"{', '.join(column.sql for column in columns)} FROM {table.source} WHERE {scope.sql}"
    )
    return Wish(draft.say("repeat", rows=scope.says, table=table.name), sql, changes=table)


def add_count(draft: Draft) -> Wish:
    link = named_link(draft)
    parent, child = draft.schema.tables[link.ref], draft.table_of(link)
    scope, name = scope_of(draft, child, joining=False), f"{_stem(child)}_count"
    count = f"SELECT COUNT(*) FROM {child.source} WHERE {link.sql} = {parent.name}.id AND {scope.sql}"
    sql = f"ALTER TABLE {parent.name} ADD COLUMN {name} INTEGER;\nUPDATE {parent.name} SET {name} = ({count})"
    words = draft.say("add_count", name=name, table=parent.name, one=parent.one, rows=scope.says)
    least = draft.rng.integer(1, 2)
    asked = draft.say("use_count", many=parent.many, name=name, least=least)
    sequel = Wish(asked, f"SELECT id, {name} FROM {parent.name} WHERE {name} >= {least}")
    return Wish(words, sql, changes=parent, sequel=sequel)


def summary_table(draft: Draft) -> Wish:
    link = named_link(draft)
    parent, child = draft.schema.tables[link.ref], draft.table_of(link)
    measure, scope = aggregate(draft, child, adds=True), scope_of(draft, child, joining=False)
    name, conditions = f"{_stem(parent)}_summary", [f"{link.sql} IS NOT NULL"] * bool(link.null) + [scope.sql]
    select = f"SELECT {link.sql}, {measure.sql} AS total FROM {child.source} WHERE {' AND '.join(conditions)}"
    label = measure.label.replace("of the ", "of their ")
    asked = draft.say("summary_table", name=name, one=parent.one, key=link.name, measure=label)
    words = text(asked, scope.sentence(draft), draft.say("without_zeros", many=parent.many))
    sequel = Wish(
        draft.say("use_summary", name=name, key=link.name),
        f"SELECT {link.name}, total FROM {name} WHERE total >= (SELECT AVG(total) FROM {name})",
    )
    return Wish(words, f"CREATE TABLE {name} AS {select} GROUP BY {link.sql}", changes=parent, sequel=sequel)


def add_index(draft: Draft) -> Wish:
    table = draft.pick(facts(draft))
    columns = [draft.pick(table.of("ref", "choice")), draft.pick(table.of("date", "number"))]
    name = f"{table.name}_lookup"
    words = draft.say("add_index", name=name, many=table.many, labels=listed([each.label for each in columns]))
    return Wish(
        words, f"CREATE INDEX {name} ON {table.name} ({', '.join(each.name for each in columns)})", changes=table
    )


def rename(draft: Draft) -> Wish:
    column = draft.pick([each for each in draft.schema.by_sql.values() if each.note and each.kind == "number"])
    table, name = draft.table_of(column), "_".join(column.label.replace("-", " ").split())
    name += "_value" * (name in table.columns)
    words = draft.say("rename", one=table.one, label=column.label, name=name)
    sequel = Wish(draft.say("use_renamed", name=name), f"SELECT AVG({name}) FROM {table.name}")
    return Wish(words, f"ALTER TABLE {table.name} RENAME COLUMN {column.name} TO {name}", changes=table, sequel=sequel)
