"""A business's tables and terms, with the words that its staff use for them."""

from collections.abc import Mapping
from functools import cache, cached_property
from typing import Literal

import msgspec
from msgspec import Struct

from turn_envs.core.files import table_beside

TRAIN, TEST_ONLY = ("shop", "clinic", "helpdesk"), "freight"

Kind = Literal["name", "ref", "choice", "number", "date"]


class Column(Struct, dict=True, eq=False, forbid_unknown_fields=True):
    """`says` and `has` are what can be said of several rows, with a gap: "were placed {}"."""

    name: str = ""
    table: str = ""
    alias: str = ""
    label: str = ""
    says: str = ""
    note: str = ""  # its description, where its name could mislead
    null: float = 0.0  # how often it is
    none: str = ""  # said of the rows in which it is
    vague: str = ""  # said of rows past a limit, or among some values, that only the user knows
    word: str = ""  # the vague part of that
    # One of these gives its kind.
    names: Literal["people"] | list[str] | None = None
    ref: str = ""
    values: list[str] = []
    codes: dict[str, str] = {}
    range: tuple[int, int, int] | None = None  # from, to and step, in the unit that people speak in
    dates: tuple[int, int] | None = None  # years
    after: str = ""  # a date some days after that column's
    # These go with one kind each.
    repeats: bool = False  # of names
    has: str = ""  # said of the rows that a ref points to
    unit: str = "{}"
    scale: int = 1  # stored units in a spoken one
    low: bool = False  # `vague` means below the limit
    adds: bool = False  # its sum means something

    @cached_property
    def kind(self) -> Kind:
        if self.names or self.ref:
            return "name" if self.names else "ref"
        return "choice" if self.values or self.codes else "number" if self.range else "date"

    @cached_property
    def sql(self) -> str:
        return f"{self.alias}.{self.name}"

    @cached_property
    def words(self) -> dict[str | int, str]:
        """For each stored value of a choice."""
        coded: dict[str | int, str] = {int(code) if code.isdigit() else code: word for code, word in self.codes.items()}
        return coded or {value: value for value in self.values}

    @cached_property
    def amounts(self) -> list[int]:
        """The usual stored values of a number."""
        first, last, step = self.range or (0, -1, 1)
        return [amount * self.scale for amount in range(first, last + 1, step)]

    @property
    def is_unique(self) -> bool:
        return isinstance(self.names, list) and not self.repeats

    @property
    def needs_explaining(self) -> bool:
        return bool(self.note or self.codes or self.values)

    @property
    def plain_label(self) -> str:
        """Without how it is stored."""
        return self.label.removesuffix(" code").removesuffix(" flag").partition(" in ")[0]

    @property
    def missing(self) -> str:
        return self.none or f"have no {self.plain_label} on record"


class Table(Struct, dict=True, eq=False, forbid_unknown_fields=True):
    """Each also has an `id`."""

    one: str
    alias: str
    rows: int
    columns: dict[str, Column]
    name: str = ""
    many: str = ""

    @cached_property
    def title(self) -> Column | None:
        """The column that people know a row by."""
        return next(iter(self.of("name")), None)

    @property
    def that(self) -> str:
        return "who" if self.title and self.title.names == "people" else "that"

    @property
    def source(self) -> str:
        return f"{self.name} {self.alias}"

    def of(self, *kinds: Kind) -> list[Column]:
        return [column for column in self.columns.values() if column.kind in kinds]


class Term(Struct, frozen=True, forbid_unknown_fields=True):
    """One of the business's own definitions. In `sql`, [another term] stands for that one's."""

    table: str
    meaning: str
    sql: str
    n: list[int | str] = []  # the seed picks one
    many: str = ""
    is_measure: bool = False


class Schema(Struct, dict=True, eq=False, forbid_unknown_fields=True):
    business: str
    tables: dict[str, Table]  # each after those that it refers to
    terms: dict[str, Term]
    name: str = ""

    @cached_property
    def links(self) -> list[Column]:
        return [column for table in self.tables.values() for column in table.of("ref")]

    @cached_property
    def by_sql(self) -> dict[str, Column]:
        return {column.sql: column for table in self.tables.values() for column in table.columns.values()}

    def definitions(self, date_type: str) -> Mapping[str, str]:
        return _definitions(self, date_type)

    def ddl(self, date_type: str) -> str:
        return "\n".join(self.definitions(date_type).values())

    def __reduce__(self) -> tuple[object, ...]:
        return schema_named, (self.name,)


@cache
def schema_named(name: str) -> Schema:
    schema = msgspec.convert(table_beside(f"{__package__}.schemas", f"{name}.toml") | {"name": name}, Schema)
    for table_name, table in schema.tables.items():
        table.name, table.many = table_name, table.many or f"{table.one}s"
        for column_name, column in table.columns.items():
            column.name, column.table, column.alias = column_name, table_name, table.alias
            column.label = column.label or f"{schema.tables[column.ref].one} ID"
    return schema


@cache
def _definitions(schema: Schema, date_type: str) -> dict[str, str]:
    return {name: _create(table, date_type) for name, table in schema.tables.items()}


def _create(table: Table, date_type: str) -> str:
    lines = ["id INTEGER PRIMARY KEY"]
    for column in table.columns.values():
        is_integer = column.kind in ("ref", "number") or isinstance(next(iter(column.words), ""), int)
        parts = [column.name, "INTEGER" if is_integer else date_type if column.kind == "date" else "TEXT"]
        parts += ["NOT NULL"] * (not column.null) + ["UNIQUE"] * column.is_unique
        lines.append(" ".join(parts + [f"REFERENCES {column.ref} (id)"] * bool(column.ref)))
    return f"CREATE TABLE {table.name} (\n  " + ",\n  ".join(lines) + "\n);"
