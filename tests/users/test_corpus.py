"""The corpus, and learning the listener from it."""

from pathlib import Path
from statistics import fmean

import pytest

from corpus.reading import BUILT_IN, ROOT, read_file, read_part
from corpus.scoring import outcome
from turn_envs import listen
from turn_envs.users.listen import builtin
from turn_envs.users.listen.hearing import locate


@pytest.fixture(scope="module")
def train():
    return read_part("train")


@pytest.fixture(scope="module")
def sealed():
    return read_part("sealed")


def test_a_fifth_is_sealed_with_two_domains_that_the_rest_lacks(train, sealed):
    assert len(sealed) / (len(train) + len(sealed)) >= 0.195
    trained_on, held_out = ({example.domain for example in part} for part in (train, sealed))
    assert len(held_out - trained_on) == 2
    assert BUILT_IN.keys() <= held_out & trained_on


@pytest.mark.slow
def test_every_label_is_well_formed(train, sealed):
    for example in (*train, *sealed):
        assert "[[" not in example.message, example.file
        assert len(locate(example.message, example.labels, example.context.vocabulary)) == len(example.labels)


def test_the_weights_are_those_of_this_corpus_and_this_code(train):
    """A change to the features or to the corpus needs `python -m corpus train`."""
    assert fmean(outcome(example, listen).is_exact for example in train[::40]) >= 0.96
    assert sum(each.stat().st_size for each in Path(builtin.__file__).parent.glob("*.msgpack.gz")) < 5e6


@pytest.mark.slow
def test_training_learns_from_the_corpus_alone_and_repeats_itself():
    from corpus import training

    examples = list(read_file(ROOT / "train" / "telecom-2.txt"))
    weights = training.train(examples[:600])
    assert training.train(examples[:600]) == weights
    assert fmean(outcome(example, builtin.Model(weights)).is_exact for example in examples[600:]) > 0.4
