"""A second request, which builds on the first one's result or on the state that it made."""

from turn_envs.core.streams import Unfit
from turn_envs.tasks.sql.draft import Draft, Wish
from turn_envs.tasks.sql.kinds.changes import new_value
from turn_envs.tasks.sql.kinds.conditions import condition_on
from turn_envs.tasks.sql.kinds.queries import breakdown, text


def follow_up(draft: Draft, first: Wish) -> Wish:
    if first.sequel:
        return first.sequel
    if first.changes:
        draft.taken.clear()
        draft.ambiguities_wanted, draft.wants_term = 0, False
        wish = breakdown(draft, first.changes, conditions=0)
        return wish._replace(text=text(draft.say("now_check", many=first.changes.many), wish.text))
    ways = [(_narrowed, first.subject), (_narrowed, first.subject), (_counted, first.rows_are)]
    ways += [(_summed, first.values_are), (_acted_on, first.ids_of)]
    return draft.pick([way for way, is_open in ways if is_open])(draft, first)


def _narrowed(draft: Draft, first: Wish) -> Wish:
    if first.subject is None:
        raise Unfit
    condition = condition_on(draft, first.subject)
    sql = first.sql.replace("«more»", f" AND {condition.sql}").replace("«only»", f"WHERE {condition.sql}")
    return Wish(
        draft.say("narrowed", many=first.subject.many, that=first.subject.that, says=condition.says),
        sql,
        first.is_ordered,
    )


def _counted(draft: Draft, first: Wish) -> Wish:
    return Wish(draft.say("counted", many=first.rows_are), f"SELECT COUNT(*) FROM ({first.sql}) AS earlier")


def _summed(draft: Draft, first: Wish) -> Wish:
    key, value = draft.pick([("mean", "AVG(earlier.value)"), ("gap", "MAX(earlier.value) - MIN(earlier.value)")])
    return Wish(draft.say(key), f"SELECT {value} FROM ({first.sql}) AS earlier")


def _acted_on(draft: Draft, first: Wish) -> Wish:
    table = first.ids_of
    if table is None:
        raise Unfit
    assignment, says = new_value(draft, table)
    sql = f"UPDATE {table.name} SET {assignment} WHERE id IN (SELECT earlier.id FROM ({first.sql}) AS earlier)"
    return Wish(draft.say("acted_on", many=table.many, says=says), sql, changes=table)
