import re
from collections import Counter
from contextlib import closing

import pytest
from mutating import outcome, shape, survey
from playing import finish
from querying import sql_env

from turn_envs.core.streams import Stream
from turn_envs.tasks.sql.engines.snapshots import in_dialect
from turn_envs.tasks.sql.generate import generate_case
from turn_envs.tasks.sql.schema import TEST_ONLY, TRAIN, schema_named


@pytest.fixture(scope="module")
def cases():
    return [generate_case(Stream("test", "medium", seed), "test", "medium") for seed in range(700)]


@pytest.mark.parametrize("difficulty", ["easy", "medium", "hard"])
@pytest.mark.parametrize(
    "options", [{"split": "test"}, {"user": "ticket"}, {"budget": 12, "persona": "vague"}], ids=str
)
@pytest.mark.slow
def test_the_expert_always_wins(difficulty, options):
    env = sql_env(difficulty=difficulty, **options)
    for seed in range(40):
        env.reset(seed=seed)
        assert finish(env)[0] == 1
        if options.get("user") != "ticket":
            said = " ".join(message["content"] for message in env.messages)
            assert all(each.meaning in said for part in env.task.case.parts for each in part.ambiguities)


@pytest.mark.slow
def test_queries_are_composed_and_not_drawn_from_a_list(cases):
    assert len({shape(in_dialect(case.parts[0].sql())) for case in cases}) >= 500
    tags = Counter(tag for case in cases for tag in case.tags)
    wanted = "join grouping subquery anti-join dates window CTE insert update delete follow-up knowledge"
    assert all(tags[tag] >= 10 for tag in [*wanted.split(), "schema change", "outer join"])
    assert 0.4 < tags["ambiguity"] / len(cases) < 0.8


def test_one_schema_is_kept_for_the_test_split(cases):
    assert {case.start.schema.name for case in cases} == {*TRAIN, TEST_ONLY}
    assert {generate_case(Stream(seed), "train", "easy").start.schema.name for seed in range(60)} == set(TRAIN)
    assert all(len(schema_named(name).tables) >= 6 for name in (*TRAIN, TEST_ONLY))


@pytest.mark.slow
def test_no_answer_is_empty_and_each_reading_has_its_own(cases):
    for case in cases:
        for place, part in enumerate(case.parts):
            image = case.before(place).image
            gold = outcome(image, in_dialect(part.sql()), part)
            assert (
                gold != outcome(image, "", part)
                if part.is_change and "INDEX" not in part.template and "RENAME" not in part.template
                else list(gold) not in ([], [(None,)], [(0,)])
            )
            assert place or all(outcome(image, in_dialect(sql), part) != gold for sql in part.misreadings())


def test_no_answer_depends_on_the_order_in_which_rows_are_read(cases):
    for case in cases:
        part, schema = case.parts[0], case.start.schema
        if not part.is_change:
            with closing(case.start.image.connect()) as connection:
                for table in schema.tables:
                    connection.execute(f"CREATE TEMP TABLE {table} AS SELECT * FROM main.{table} ORDER BY id DESC")
                rows = connection.execute(in_dialect(part.sql())).fetchall()
            assert (rows if part.is_ordered else Counter(rows)) == outcome(
                case.start.image, in_dialect(part.sql()), part
            )


def test_requests_are_whole_sentences_with_no_sql_in_them(cases):
    for text in (part.text for case in cases for part in case.parts):
        assert re.fullmatch(r"[A-Z].*[.?]", text)
        assert not re.search(r"[{}«»]|  |\b(\w+) \1\b|SELECT|WHERE| [,.]", text), text


@pytest.mark.parametrize(("difficulty", "count"), [("easy", 40), ("medium", 40), ("hard", 15)])
@pytest.mark.slow
def test_nearly_right_sql_fails_and_equivalent_sql_passes(difficulty, count):
    failed, missed, passed, refused = survey(sql_env(difficulty=difficulty, split="test"), range(count))
    assert failed.total() >= 0.98 * (failed.total() + len(missed)) > 80
    assert not [each for each in missed if each[0] == "reading"]
    assert passed > 100
    assert refused == []
