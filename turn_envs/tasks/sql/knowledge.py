"""What the business can tell of its columns and its terms."""

import re
from collections.abc import Collection, Mapping
from contextlib import closing

from turn_envs.tasks.sql.case import Case
from turn_envs.tasks.sql.engines.snapshots import SQLITE, Snapshot, literal
from turn_envs.tasks.sql.engines.sqlite import columns_of, tables_in
from turn_envs.tasks.sql.tools import named


def definitions(now: Snapshot, engine: str) -> Mapping[str, str]:
    if not now.changes:
        return now.schema.definitions("TEXT" if engine == SQLITE else "DATE")
    with closing(now.image.connect()) as connection:
        tables = tables_in(connection)
    dates = "|".join(column.name for column in now.schema.by_sql.values() if column.kind == "date")
    return (
        tables
        if engine == SQLITE
        else {name: re.sub(rf"\b({dates}) TEXT", r"\1 DATE", sql) for name, sql in tables.items()}
    )


def describe(now: Snapshot, table_name: str, given: str) -> str:
    table = now.schema.tables.get(table_name)
    names: Collection[str] = ["id", *table.columns] if table else ()
    if now.changes:
        with closing(now.image.connect()) as connection:
            names = columns_of(connection, table_name)
    name = named(given, names, "column")
    if table and name == "id":
        return f"{table.name}.id: The {table.one}'s ID."
    if not table or name not in table.columns:
        return f"{table_name}.{name}: It comes from the change that you submitted."
    column = table.columns[name]
    sentences = [column.note or f"The {column.label.removeprefix(f'{table.one} ')} of the {table.one}."]
    if column.ref:
        sentences.append(f"It refers to {column.ref}.id.")
    elif column.codes:
        sentences.append(f"Codes: {', '.join(f'{literal(code)} for {word}' for code, word in column.words.items())}.")
    elif column.values:
        sentences.append(f"Values: {', '.join(map(literal, column.values))}.")
    elif column.kind == "number" and not column.note and column.unit.split()[-1] not in f"{{}} {column.label}":
        sentences.append(f"In {column.unit.replace('${}', 'dollars').removeprefix('{} ')}.")
    elif column.kind == "date":
        sentences.append("A day, as YYYY-MM-DD, with no time.")
    elif column.kind == "name" and not column.is_unique:
        sentences.append(f"Two {table.many} can share one.")
    if column.null and "NULL" not in column.note:
        sentences.append(f"It is NULL for {table.many} {table.that} {column.missing}.")
    return f"{table.name}.{name}: {' '.join(filter(None, sentences))}"


def define(case: Case, given: str) -> str:
    terms = case.start.schema.terms
    if not given.strip():
        return f"These terms are defined: {', '.join(terms)}."
    plurals = {(term.many or f"{name}s").lower(): name for name, term in terms.items()}
    wanted = " ".join(given.replace("_", " ").split())
    name = named(plurals.get(wanted.lower(), wanted), terms, "term")
    return f"{name}: {terms[name].meaning.format(n=case.numbers.get(name))}"
