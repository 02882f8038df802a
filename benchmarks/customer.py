"""The customer

The first two figures use 258 model-labelled messages that agents wrote in runs of τ-bench and τ²-bench and in ABCD's
dialogues (all MIT). The listener was not trained on them, but they are in the tests, so neither figure is sealed. A
real request for confirmation is about another order, so there only the question is replaced.
"""

from statistics import fmean

from benchmarks.measuring import at_least, at_most, table


def measure(data):
    from judging import faults
    from overhearing import commonest_run, manner, micro_f1, read_labelled, wins_with_real_wordings

    labelled = read_labelled(data / "agent-messages")
    wins = wins_with_real_wordings(labelled)
    words, short, polite = manner(range(1000))
    yield table(
        ["Measure", "Result", "Target"],
        [
            ('Micro-F1 of `info["user_heard"]`', *at_least(micro_f1(labelled), 0.9)),
            ("Of 300 episodes, those won with real messages in place of the expert's questions", *at_least(wins, 294)),
            ("Median words in a customer's turn (STAR: 7; MultiDoGO: 2)", *at_most(words, 12)),
            ("Turns of under four words, in % (33; 65)", *at_least(100 * short, 25)),
            ("Turns with please or thanks, in % (19; 15)", *at_most(100 * polite, 25)),
            (
                "The commonest run of four words, in times over 500 episodes",
                *at_most(commonest_run(range(500))[1], 100),
            ),
        ],
    )
    yield (
        "The three on turns are over 1,000 medium Retail episodes with mixed personas. In parentheses are people in\n"
        "the STAR and MultiDoGO corpora, who had other tasks."
    )
    right, wrong = faults("right"), faults("wrong")
    unchecked = [100 * fmean(map(bool, faults(sort, reader=None))) for sort in ("right", "wrong")]
    yield table(
        ["A model's lines", "Result", "Target", "With `check=False`"],
        [
            (
                "Right ones that pass, in %",
                *at_least(100 * right.count("") / len(right), 95),
                f"{100 - unchecked[0]:.1f}",
            ),
            (
                "Subtly wrong ones that are caught, in %",
                *at_least(100 * fmean(map(bool, wrong)), 95),
                f"{unchecked[1]:.1f}",
            ),
        ],
    )
    yield (
        f"These are the {len(right) + len(wrong)} model-written lines of `tests/users/lines.jsonl`, with the\n"
        "readings that a capable model gave. They are in the tests, so they are not sealed."
    )
