"""The expert: it reads the schema, looks up what it needs, asks what was meant, tries its query, and submits it."""

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from turn_envs.core.streams import wording_by_key
from turn_envs.core.tools import Call
from turn_envs.core.transcript import Transcript, calls_made, still_to_ask
from turn_envs.tasks.sql.tools import QUESTION
from turn_envs.tasks.sql.views import TEXT

if TYPE_CHECKING:
    from turn_envs.tasks.sql.task import SQL


def expert_action(task: "SQL", transcript: Transcript) -> str | Call:
    words = {each.topic: each.word for each in task.part.ambiguities}
    if (unclear := still_to_ask(words, transcript)) and task.can_afford(QUESTION):
        key, split = f"{task.case.key}/{len(transcript)}", task.options.drawn_split
        return " ".join(
            wording_by_key(split, TEXT["questions"][topic], key + topic).format(word=words[topic]) for topic in unclear
        )
    made = calls_made(transcript)
    for calls in _preparations(task):
        if (new := [call for call in calls if call not in made]) and task.can_afford(*(call.name for call in new)):
            return "\n".join(map(str, new))
    return Call("submit", {"sql": task.gold()})


def _preparations(task: "SQL") -> Iterator[list[Call]]:
    part, schema = task.part, task.case.start.schema
    yield [Call("get_schema", {})]
    if part.terms:
        yield [Call("get_knowledge", {})]
    yield from ([Call("get_knowledge", {"term": term})] for term in part.terms)
    sql = part.sql()
    words = set(re.findall(r"[\w.]+", sql))
    written = {table for table in schema.tables if re.search(rf"(?:UPDATE|INTO|TABLE|ON) {table}\b", sql)}
    used = [
        each for each in schema.by_sql.values() if each.sql in words or (each.table in written and each.name in words)
    ]
    yield [
        Call("describe_column", {"table": each.table, "column": each.name}) for each in used if each.needs_explaining
    ]
    if not part.is_change:
        yield [Call("execute", {"sql": task.gold()})]
