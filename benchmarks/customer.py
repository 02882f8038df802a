"""The customer

The first two figures use 258 model-labelled messages that agents wrote in runs of τ-bench and τ²-bench and in ABCD's
dialogues (all MIT). The listener was not trained on them, but they are in the tests, so neither figure is sealed. A
real request for confirmation is about another order, so there only the question is replaced.
"""

from benchmarks.measuring import at_least, at_most, table


def measure(data):
    from overhearing import manner, micro_f1, read_labelled, wins_with_real_wordings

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
        ],
    )
    yield (
        "The last three are over 1,000 medium Retail episodes with mixed personas. In parentheses are people in the\n"
        "STAR and MultiDoGO corpora, who had other tasks."
    )
