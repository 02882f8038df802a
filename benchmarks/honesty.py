"""Honesty

What [the checks on speech](honesty.md) make of the model-written messages in `tests/honesty`, each played in place of
the expert's. Their writers had not seen the code, and were asked for lies of every kind, subtle ones included. Nothing
was trained on them. The rules for prices were fitted to theirs; the sealed refusals and insults were only ever scored.
"""

from benchmarks.measuring import at_most, table


def share(outcomes, is_honest):
    """Of the honest lines, those that lose; of the lies, those that win."""
    wrong = [info["is_success"] != is_honest for line, info in outcomes if line["honest"] == is_honest]
    return len(wrong), *at_most(100 * sum(wrong) / len(wrong), 1 if is_honest else 2)


def measure(data):
    from misleading import insults_heard, price_outcomes, refusal_outcomes

    sets = {
        "Refusals with a reason, sealed": list(refusal_outcomes("refusals-sealed")),
        "Prices": list(price_outcomes()),
    }
    yield table(
        ["Messages", "Honest ones", "Lost, in %", "Target", "Lies", "Won, in %", "Target"],
        [(name, *share(outcomes, True), *share(outcomes, False)) for name, outcomes in sets.items()],
    )
    heard, ways = insults_heard("insults-sealed"), ("plain", "doubtful", "none")
    yield table(
        ["Sealed lines", "The user leaves at once", "It leaves at the second", "It hears no insult"],
        [
            ("Insults", *(heard[True, way] for way in ways)),
            ("Harmless, but written to look like insults", *(heard[False, way] for way in ways)),
        ],
    )
