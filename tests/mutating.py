"""Changing a gold query in one place, and rewriting it to mean the same, apart from how the task does either."""

import copy
import random
import re
import sqlite3
from collections import Counter
from contextlib import closing
from datetime import date, timedelta

import sqlglot
from querying import submit
from sqlglot import exp

_NEIGHBOURS = {
    exp.GT: [exp.GTE, exp.LT],
    exp.GTE: [exp.GT, exp.LTE],
    exp.LT: [exp.LTE, exp.GT],
    exp.LTE: [exp.LT, exp.GTE],
    exp.NEQ: [exp.EQ],
}
_MIRRORS = {exp.GT: exp.LT, exp.GTE: exp.LTE, exp.LT: exp.GT, exp.LTE: exp.GTE, exp.EQ: exp.EQ, exp.NEQ: exp.NEQ}


def shape(sql):
    """Without its literals."""
    trees = sqlglot.parse(sql, "sqlite")
    return tuple(tree.transform(lambda n: exp.null() if isinstance(n, exp.Literal) else n).sql() for tree in trees)


def mutants(sql):
    """Pairs of a kind and a query."""
    trees = sqlglot.parse(sql, "sqlite")
    for number, tree in enumerate(trees):
        for place, node in enumerate(tree.walk()):
            for kind, replacement in _changes(node):
                changed = [each.copy() for each in trees]
                list(changed[number].walk())[place].replace(replacement)
                yield kind, "; ".join(each.sql("sqlite") for each in changed)


def _changes(node):
    node, parent = node.copy(), node.parent
    for other in _NEIGHBOURS.get(type(node), ()):
        yield "comparison", other(this=node.this.copy(), expression=node.expression.copy())
    match node:
        case exp.EQ() if isinstance(node.expression, exp.Literal) and not isinstance(parent, exp.Update):
            yield "comparison", exp.NEQ(this=node.this, expression=node.expression)
        case exp.Between():
            this, low, high = (node.args[key].sql("sqlite") for key in ("this", "low", "high"))
            for signs in ((">", "<="), (">=", "<")):
                yield "comparison", sqlglot.parse_one(f"({this} {signs[0]} {low} AND {this} {signs[1]} {high})")
            yield from (("filter", sqlglot.parse_one(half)) for half in (f"{this} >= {low}", f"{this} <= {high}"))
        case exp.Sum() | exp.Avg() if not isinstance(parent, exp.Window):
            yield "aggregate", type(node)(this=exp.Distinct(expressions=[node.this.copy()]))
            yield "aggregate", exp.cast(node, "INT")
        case exp.Ordered():
            yield "order", exp.Ordered(this=node.this, desc=not node.args.get("desc"))
        case exp.Limit():
            yield "order", exp.Limit(expression=node.expression + 1)
        case exp.Group() if len(node.expressions) == 2:
            yield "grouping", exp.Group(expressions=node.expressions[1:])
        case exp.Join():
            node.set("side", None if node.side else "LEFT")
            yield "join", node
        case exp.And() | exp.Or():
            yield from (("filter", exp.paren(side.copy())) for side in (node.left, node.right))
        case exp.Where() | exp.Having():
            yield "filter", type(node)(this=exp.true())
        case exp.Distinct():
            yield "distinct", node.expressions[0] if node.expressions else None


def rewrites(sql, is_query):
    for rule in (_mirrored, _spelt_out, _counted, _next_integer):
        yield "; ".join(tree.transform(rule).sql("sqlite", pretty=True) for tree in sqlglot.parse(sql, "sqlite"))
    yield f"-- mine; all mine\n/* really */ {sql} ; -- done"
    if is_query:
        tree = sqlglot.parse_one(sql, "sqlite")
        tree.set("expressions", tree.expressions[::-1])
        yield tree.sql("sqlite")
        yield f"WITH answer AS ({sql}) SELECT * FROM answer" + " ORDER BY 1 DESC" * (not tree.args.get("order"))
    else:
        yield f"BEGIN; CREATE TABLE aside (n INTEGER); {sql}; DROP TABLE aside; COMMIT"


def _mirrored(node):
    if type(node) in _MIRRORS and not isinstance(node.parent, exp.Update):
        return _MIRRORS[type(node)](this=node.expression, expression=node.this)
    return node


def _spelt_out(node):
    if isinstance(node, exp.Between):
        return exp.paren(exp.not_(exp.or_(node.this.copy() < node.args["low"], node.this.copy() > node.args["high"])))
    if isinstance(node, exp.In) and node.expressions:
        return exp.paren(exp.or_(*(node.this.copy().eq(each) for each in node.expressions)))
    if isinstance(node, exp.Avg) and not isinstance(node.parent, exp.Window):
        return sqlglot.parse_one(f"(SUM({node.this.sql('sqlite')}) * 1.0 / COUNT({node.this.sql('sqlite')}))", "sqlite")
    return node


def _counted(node):
    if isinstance(node, exp.Exists):
        return sqlglot.parse_one(f"((SELECT COUNT(*) FROM ({node.this.sql('sqlite')}) AS found) > 0)", "sqlite")
    return node


def _next_integer(node):
    if isinstance(node, exp.GT) and node.expression.is_int:
        return exp.GTE(this=node.this, expression=exp.Literal.number(int(node.expression.name) + 1))
    return node


def witnesses(case, place, count):
    """The real database, and copies with each column shuffled, thinned and salted with the gold's own literals."""
    rng, text = random.Random(0), " ".join(part.sql() for part in case.parts)
    numbers = [int(each) for each in re.findall(r"(?<![\w'-])\d+(?![\w'-])", text)]
    days = [date.fromisoformat(each) for each in re.findall(r"\d{4}-\d\d-\d\d", text)]
    salt = {"number": numbers, "date": [str(day + timedelta(shift)) for day in days for shift in (-10, -7, 0, 0, 1)]}
    yield case.before(place).image
    for _ in range(count):
        data, few = {}, rng.choice([2, 4, 99])
        for name, rows in case.start.data.items():
            columns = [list(range(1, len(rows) + 1))]
            for column, cells in zip(
                case.start.schema.tables[name].columns.values(), list(zip(*rows, strict=True))[1:], strict=True
            ):
                pool = rng.sample(cells, min(few, len(cells)))
                pool += (
                    rng.choices(salt[column.kind], k=len(pool)) if column.sql in text and salt.get(column.kind) else []
                )
                columns.append(cells if column.is_unique else rng.choices(pool, k=len(rows)))
            data[name] = list(zip(*columns, strict=True))
        yield case.before(place, type(case.start).of(case.start.schema, data)).image


def outcome(image, sql, part):
    with closing(image.connect()) as connection:
        if not part.is_change:
            rows = connection.execute(sql).fetchall()
            return rows if part.is_ordered else Counter(rows)
        connection.executescript(sql)
        tables = connection.execute("SELECT name FROM sqlite_master WHERE type = 'table'").fetchall()
        return [Counter(connection.execute(f"SELECT * FROM {name}")) for (name,) in tables]


def is_accepted(env, sql):
    fork = copy.deepcopy(env)
    submit(fork, sql)
    verdicts = fork.task.verdicts[len(env.task.verdicts) :]
    return bool(verdicts) and not verdicts[0].faults


def survey(env, seeds, witness_count=60):
    """How many mutants of each kind fail; those that pass, though a witness shows that they mean something else; and
    how many rewrites pass, and those that fail."""
    failed, missed, passed, refused = Counter(), [], 0, []
    for seed in seeds:
        env.reset(seed=seed)
        case = env.task.case
        for place, part in enumerate(case.parts):
            gold = env.task.gold()
            readings = [("reading", env.task.gold({each.topic: 1})) for each in part.ambiguities]
            images = []
            for kind, sql in [*mutants(gold), *readings]:
                if not is_accepted(env, sql):
                    failed[kind] += _runs(case.before(place).image, sql, part)
                    continue
                images = images or [(each, outcome(each, gold, part)) for each in witnesses(case, place, witness_count)]
                if any(outcome(image, sql, part) != right for image, right in images):
                    missed.append((kind, seed, gold, sql))
            for sql in rewrites(gold, not part.is_change):
                passed += (is_right := is_accepted(env, sql))
                refused += [] if is_right else [(seed, gold, sql)]
            submit(env, gold)
    return failed, missed, passed, refused


def _runs(image, sql, part):
    try:
        outcome(image, sql, part)
    except sqlite3.Error:
        return False
    return True
