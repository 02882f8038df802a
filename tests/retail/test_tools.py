import json

import pytest

from turn_envs import Call, ToolError
from turn_envs.core.errors import InvalidAction
from turn_envs.core.records import Records
from turn_envs.tasks.support.kit.arithmetic import calculate
from turn_envs.tasks.support.retail.tools import TOOLS

# Upstream differs from us at these, beyond rounding and the words of an error.
BUGS = (
    "last_variant_copied",
    "chained_swap_hits_wrong_line",
    "exchange_same_item",
    "empty_list_accepted",
    "cancel_over_refunds",
)


@pytest.fixture(scope="module")
def db(tau2_retail):
    return json.loads((tau2_retail / "db.json").read_text())


@pytest.fixture(scope="module")
def traces(tau2_retail):
    return {trace["id"]: trace for trace in map(json.loads, (tau2_retail / "traces.jsonl").read_text().splitlines())}


@pytest.fixture(scope="module")
def bugs(tau2_retail):
    return json.loads((tau2_retail / "upstream_bugs.json").read_text())


def run(records, call):
    """The result, or None for an error, after which nothing may have changed."""
    before = records.changes()
    try:
        return records.transact(
            TOOLS[call["name"]].function if call["name"] in TOOLS else None,
            TOOLS.bind(Call(call["name"], call["arguments"])).arguments,
        )
    except (ToolError, InvalidAction):
        assert records.changes() == before
        return None


def plain(value, *, blur_items=False):
    """Rounded to cents, without nulls; with `blur_items`, without the prices and options that upstream miscopies."""
    if isinstance(value, dict):
        skipped = ("price", "options") if blur_items and "product_id" in value and "item_id" in value else ()
        return {k: plain(v, blur_items=blur_items) for k, v in value.items() if v is not None and k not in skipped}
    if isinstance(value, list):
        return [plain(each, blur_items=blur_items) for each in value]
    return round(value, 2) if isinstance(value, float) else value


def test_names_and_arguments_are_upstreams(tau2_retail):
    def shape(schemas):
        functions = [schema["function"] for schema in schemas]
        return {
            f["name"]: (
                [(name, spec["type"]) for name, spec in f["parameters"]["properties"].items()],
                f["parameters"].get("required", []),
            )
            for f in functions
        }

    assert shape(tool.schema for tool in TOOLS.values()) == shape(json.loads((tau2_retail / "tools.json").read_text()))


def test_all_714_traces_replay_up_to_the_first_upstream_bug(db, traces, bugs):
    replayed_whole = 0
    for trace in traces.values():
        records, blur = Records(db), trace["id"] in bugs["last_variant_copied"]
        first_bug = min((index for tag in BUGS[1:] for index in bugs[tag].get(trace["id"], ())), default=None)
        for call in trace["calls"][:first_bug]:
            result = run(records, call)
            assert (result is None) == call["error"], (trace["id"], call)
            if isinstance(result, dict):
                theirs = json.loads(call["result"])
                assert list(result) == list(theirs), (trace["id"], call)
                assert plain(result, blur_items=blur) == plain(theirs, blur_items=blur), (trace["id"], call)
            elif result is not None:
                assert result == call["result"], (trace["id"], call)
        if first_bug is None:
            theirs = {
                (table, key): record
                for table, changed in trace["db_changes"].items()
                for key, record in changed.items()
            }
            assert plain(records.changes(), blur_items=blur) == plain(theirs, blur_items=blur), trace["id"]
            replayed_whole += 1
    assert (len(traces), replayed_whole) == (714, 697)


def at_each(tag, db, traces, bugs):
    """Our records just before each call that shows an upstream bug."""
    for trace_id, (index, *_) in bugs[tag].items():
        records = Records(db)
        for call in traces[trace_id]["calls"][:index]:
            run(records, call)
        yield records, traces[trace_id]["calls"][index]


@pytest.mark.parametrize("tag", BUGS[:2])
def test_each_changed_item_gets_its_own_variant_in_any_order_of_the_lists(tag, db, traces, bugs):
    for records, call in at_each(tag, db, traces, bugs):
        arguments = call["arguments"]
        old_ids = [line["item_id"] for line in records.get("orders", arguments["order_id"])["items"]]
        backwards = arguments | {key: arguments[key][::-1] for key in ("item_ids", "new_item_ids")}
        order = run(records.fork(), call)
        assert run(records, call | {"arguments": backwards}) == order
        swapped = [(old, line) for old, line in zip(old_ids, order["items"], strict=True) if old != line["item_id"]]
        assert sorted((old, line["item_id"]) for old, line in swapped) == sorted(
            zip(arguments["item_ids"], arguments["new_item_ids"], strict=True)
        )
        for _, line in swapped:
            variant = db["products"][line["product_id"]]["variants"][line["item_id"]]
            assert (line["price"], line["options"]) == (variant["price"], variant["options"])


@pytest.mark.parametrize("tag", BUGS[2:4])
def test_an_empty_list_and_an_exchange_for_the_same_item_are_refused(tag, db, traces, bugs):
    assert {run(records, call) for records, call in at_each(tag, db, traces, bugs)} == {None}


def test_a_cancellation_refunds_only_what_is_still_paid(db, traces, bugs):
    for records, call in at_each("cancel_over_refunds", db, traces, bugs):
        net = {}
        for entry in run(records, call)["payment_history"]:
            sign = 1 if entry["transaction_type"] == "payment" else -1
            net[entry["payment_method_id"]] = net.get(entry["payment_method_id"], 0) + sign * entry["amount"]
        assert list(net.values()) == [0, 0]


@pytest.mark.parametrize(
    ("expression", "value"), [("2 + 2", "4.0"), ("-(1.005 - 3) / 7", "0.29"), ("2**10", "1024.0"), ("7//2", "3.0")]
)
def test_calculate_does_arithmetic(expression, value):
    assert calculate(None, expression) == value


@pytest.mark.parametrize(
    "expression",
    [
        "9**9**9**9",
        "1/0",
        "__import__('os')",
        "()",
        "...",
        "",
        "2(3)",
        "(-8)**.5",
        "9" * 400,
        "(" * 499,
        "-" * 499 + "*",
        "1+" * 300,
    ],
)
def test_calculate_refuses_all_else(expression):
    with pytest.raises(ToolError):
        calculate(None, expression)
