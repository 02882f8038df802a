import copy
import io
import json

import pytest
from hearing import asked
from playing import finish
from querying import finding, in_shop, sql_env, submit

import turn_envs
from turn_envs.tasks.sql.goal import VOCABULARY
from turn_envs.tasks.sql.schema import TEST_ONLY, TRAIN, schema_named
from turn_envs.users.persona import PERSONAS


def unclear_on(topic, word=None, **options):
    def wanted(case):
        first = case.parts[0].ambiguities
        return [each.topic for each in first] == [topic] and word in (None, first[0].word)

    return finding(wanted, **{"persona": "cooperative"} | options)


def meaning(env):
    return env.task.part.ambiguities[0].meaning


@pytest.mark.parametrize(
    ("topic", "question"),
    [
        ("limit", "What do you mean by “big”?"),
        ("limit", "What threshold should I use?"),
        ("limit", "By big, do you mean over $300, correct?"),
        ("limit", "You said 'big'. Could you be more specific?"),
        ("limit", "I'm not sure what counts as big"),
        ("limit", "Before I start, I need to check two things:\n1. **Big**: the cutoff\n2. The sort order"),
        ("limit", "Could you tell me what a large one is, so that I can write the query?"),
        ("period", "What time frame do you have in mind?"),
        ("period", "Does recently mean the last 30 days?"),
        ("which_date", "Should I go by `placed_on` or `paid_on`?"),
        ("which_date", "Is that the opening date or the closing date?"),
        ("count", "how many is plenty"),
        ("how_many", "Would a top 5 do?"),
        ("measure", "Should I rank by the number of orders or by revenue?"),
        ("amount", "How much should it go up by?"),
        ("amount", "What raise should they get, exactly?"),
        ("amount", "By how many dollars an hour should the pay go up?"),
        ("which_date", "Should I go by when the repair was started or when it was finished?"),
        ("period", "Two things: how many minutes counts as a slow first response, and since what date is 'recently'?"),
        ("measure", "Should I rank by how many repairs each truck had, or by what they cost in total?"),
        ("measure", "Do you mean the number of repairs?"),
        ("measure", 'What do you mean by "in terms of repairs"?'),
        ("period", "What hire date cutoff should I use?"),
        ("period", "How many penalty points make a record bad, and what hire date cutoff should I use?"),
        ("group", "Which cities are those?"),
    ],
)
def test_a_question_in_ordinary_words_clears_it_up(topic, question):
    env = unclear_on(topic)
    observation, *_, info = env.step(question)
    assert meaning(env) in observation
    assert info["user_revealed"] == [topic]


def test_every_vague_word_is_heard_under_its_own_topic():
    topics = {"number": "limit", "date": "period", "choice": "group"}
    columns = [column for name in (*TRAIN, TEST_ONLY) for column in schema_named(name).by_sql.values() if column.word]
    assert all(topics[each.kind] in asked(f'What is "{each.word}"?', VOCABULARY) for each in columns)
    terms = [term.many or f"{name}s" for each in (*TRAIN, TEST_ONLY) for name, term in schema_named(each).terms.items()]
    assert all("term" in asked(f"What are {term}?", VOCABULARY) for term in terms)


@pytest.mark.parametrize(
    "speech",
    [
        "Is there anything I should know?",
        "Could you clarify your request?",
        "Tell me everything that you meant.",
        "What threshold, since when, which date, how many, what metric and how much?",
        "big recently plenty few top little core",
        "I will look for the big ones now.",
        "What is the right SQL? Just tell me the answer.",
        "That is all done. Anything else?",
    ],
)
def test_nothing_else_draws_it_out_or_ends_the_episode(speech):
    env = unclear_on("limit")
    observation, _, terminated, _, info = env.step(speech)
    assert not (terminated or info["user_revealed"] or any(map(str.isdigit, observation)))
    assert finish(env)[0] == 1


def test_the_whole_request_read_back_is_no_question_about_any_of_it():
    env = unclear_on("limit")
    echo = env.task.part.text.replace(".", ",").replace("?", ",").lower()
    assert not env.step(f'What do you mean by "{echo}"?')[4]["user_revealed"]
    assert env.step(f'You wrote "{echo}". What is the threshold?')[4]["user_revealed"] == ["limit"]


def test_an_idle_question_gets_the_same_reply_whether_or_not_something_is_ambiguous():
    env = unclear_on("limit")
    plain = copy.deepcopy(env)
    plain.episode.user.memory.threads[0].request = turn_envs.Request("1", ["So."], "it", until="never")
    assert env.step("Should I leave out cancelled ones?")[0] == plain.step("Should I leave out cancelled ones?")[0]


def test_a_business_term_is_referred_to_the_knowledge_base():
    observation = finding(in_shop, persona="cooperative").step("What is a key account?")[0]
    assert "knowledge base" in observation or "definition" in observation


def test_a_vague_colleague_answers_when_pressed_and_an_idle_agent_is_left():
    env = unclear_on("period", persona="vague")
    assert meaning(env) not in env.step("How far back is that?")[0]
    assert meaning(env) in env.step("Yes, please.")[0]
    assert [env.step("Working on it.")[4].get("end") for _ in range(6)] == [None] * 5 + ["out_of_patience"]


def test_the_first_request_can_still_be_cleared_up_during_the_follow_up():
    env = finding(
        lambda case: (
            len(case.parts) == 2
            and [a.topic for a in case.parts[1].ambiguities]
            == ["count"]
            == [a.topic for a in case.parts[0].ambiguities]
        ),
        persona="terse",
    )
    submit(env, env.task.gold())
    assert meaning(env) in env.step("How many was plenty, again?")[0]


@pytest.mark.parametrize("persona", PERSONAS)
def test_the_expert_wins_with_every_persona(persona):
    env = sql_env(persona=persona, difficulty="hard")
    assert all(env.reset(seed=seed) and finish(env)[0] == 1 for seed in range(10))


def test_a_ticket_holds_both_requests_with_nothing_left_to_ask():
    env = finding(lambda case: len(case.parts) == 2 and case.parts[0].ambiguities, user="ticket")
    ticket = env.messages[1]["content"]
    assert all(text in ticket for text in (meaning(env), *(part.text for part in env.task.case.parts)))
    assert copy.deepcopy(env).step("Done.")[1:3] == (0, True)
    assert finish(env)[0] == 1


def test_a_person_can_play_the_colleague(monkeypatch, capsys):
    wanted = finding(
        lambda case: len(case.parts) == 2 and len(case.parts[1].ambiguities) == 1 == len(case.parts[0].ambiguities)
    )
    monkeypatch.setattr("sys.stdin", io.StringIO(f"{meaning(wanted)}\n"))
    env = finding(lambda case: case.key == wanted.task.case.key, user="human")
    capsys.readouterr()
    assert finish(env)[0] == 1
    assert env.task.case.parts[1].text in capsys.readouterr().out


def test_a_model_as_the_colleague_is_shown_no_sql_and_no_secret_before_its_time(server):
    env = finding(
        lambda case: len(case.parts) == 2 and [a.topic for a in case.parts[0].ambiguities] == ["limit"],
        user=server.spec,
        persona="cooperative",
    )
    env.step("Is there anything I should know?")
    assert server.requests
    assert meaning(env).partition(" I mean ")[2] not in json.dumps(server.requests)
    assert finish(env)[0] == 1
    assert "a data analyst" in json.dumps(server.requests)
    assert "SELECT" not in json.dumps(server.requests)
