"""What the tests of the support domains share."""

import json

import gymnasium as gym

AIRLINE, TELECOM = "Turn/Airline-v0", "Turn/Telecom-v0"


def having(id, wanted, count=1, **options):
    """Envs reset to the first `count` seeds whose task is `wanted`."""
    found = []
    for seed in range(3000):
        env = gym.make(id, **options)
        env.reset(seed=seed)
        found += [env] * bool(wanted(env.task))
        if len(found) == count:
            return found
    raise LookupError


def tagged(id, *tags, **options):
    return having(id, lambda task: set(tags) <= set(task.tags), **options)[0]


def shape(schemas):
    functions = [schema["function"] for schema in schemas]
    return {f["name"]: (list(f["parameters"]["properties"]), f["parameters"].get("required", [])) for f in functions}


def lines_of(file):
    return [json.loads(line) for line in file.read_text().splitlines()]


def without_nulls(value):
    if isinstance(value, dict):
        return {key: without_nulls(inner) for key, inner in value.items() if inner is not None}
    return [without_nulls(each) for each in value] if isinstance(value, list) else value
