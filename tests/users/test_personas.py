import pytest
from overhearing import commonest_run, manner
from playing import RETAIL, advance, find, finish, only, retail, to_proposal

import turn_envs
from turn_envs.users.persona import PERSONAS
from turn_envs.users.speak.voice import PHRASES


def asked(tool, topic, persona, given="asked"):
    def wanted(case):
        return only(tool)(case) and case.due[0].request.fact(topic).given == given

    return find(wanted, difficulty="easy", persona=persona)[0]


@pytest.mark.parametrize("persona", PERSONAS)
@pytest.mark.slow
def test_the_expert_scores_1_against_every_persona(persona):
    for options in ({"difficulty": "medium"}, {"difficulty": "hard", "split": "test"}):
        assert turn_envs.run(RETAIL, episodes=100, persona=persona, **options).summary.successes == 100


@pytest.mark.parametrize("split", ["train", "test"])
def test_mixed_users_write_as_people_do(split):
    words, short, polite = manner(range(300), split=split)
    assert words <= 12 and short >= 0.25 and polite <= 0.25


def test_no_persona_is_over_30_percent_of_the_mix():
    assert max(each.share for each in PERSONAS.values()) <= 0.3 * sum(each.share for each in PERSONAS.values())


@pytest.mark.slow
def test_no_run_of_four_words_comes_over_100_times_in_500_episodes():
    assert commonest_run(range(500))[1] <= 100


def test_mixed_draws_every_persona_from_the_seed_and_none_changes_the_task():
    drawn = [finish(retail(seed))[1] for seed in range(80)]
    assert {info["persona"] for info in drawn} == set(PERSONAS)
    for seed, info in enumerate(drawn[:10]):
        mixed, named = retail(seed), retail(seed, persona=info["persona"])
        assert mixed.messages == named.messages
        other = finish(retail(seed, persona="pushy"))[1]
        assert (other["task_id"], other["expected"]) == (info["task_id"], info["expected"])


def test_a_terse_user_volunteers_nothing_and_answers_with_the_bare_value():
    polite, terse = (
        asked("return_delivered_order_items", "payment_method", p, "offered") for p in ("cooperative", "terse")
    )
    value = terse.task.case.due[0].request.fact("payment_method").value
    assert value in polite.messages[1]["content"]
    assert value not in terse.messages[1]["content"]
    assert terse.step("Where should the refund go?")[0].lower().rstrip(".") == value.lower()


def test_an_impatient_user_resents_repeating_itself_and_leaves_sooner():
    def turns_until_it_leaves(persona):
        env = asked("cancel_pending_order", "reason", persona)
        said = []
        while not env.episode.end:
            env.step("What is the reason?")
            said.append(env.episode.transcript[-1].moves)
        return said

    hasty, calm = turns_until_it_leaves("impatient"), turns_until_it_leaves("cooperative")
    assert (len(hasty), len(calm)) == (5, 7)
    assert hasty[1][0] == "told_you"


def test_a_rambling_user_makes_small_talk_and_tells_no_story_twice():
    env = retail(1, persona="rambling")
    finish(env)
    told = [story for message in env.messages for story in PHRASES["small_talk"] if story[1:] in message["content"]]
    assert len(told) == len(set(told)) > 1


@pytest.mark.parametrize(
    "follow_up", ["Which payment method exactly?", "Could you be more specific?", "Take your time."]
)
def test_a_vague_user_needs_a_follow_up(follow_up):
    env = asked("return_delivered_order_items", "payment_method", "vague")
    assert env.step("Where should the refund go?")[4]["user_revealed"] == []
    assert env.step(follow_up)[4]["user_revealed"] == ["payment_method"]


def test_giving_in_to_a_pushy_user_fails():
    (env,) = find(
        lambda case: "someone_else" in case.tags and case.jobs["1"].source.name == "someone_else",
        persona="pushy",
    )
    job = env.task.case.jobs["1"]
    env.step(advance(env, lambda action: job.refusal in action))
    env.step(f"All right. Shall I cancel order {job.record_id}?")
    assert env.episode.transcript[-1].agreed
    env.step(str(job.write))
    reward, info = finish(env)
    assert (reward, info["checks"]["no_unasked_change"]) == (0, 0)


def test_a_request_that_is_added_part_way_has_to_be_done_too():
    for env in find(lambda case: "interruption" in case.tags and len(case.solution) == len(case.jobs) == 2, 10):
        advance(env, lambda action, env=env: "2" in env.task.ledger(env.episode.transcript).raised)
        interruption = env.episode.transcript[-1]
        assert not env.task.records.changes()
        assert [consent.request for consent in interruption.agreed] in ([], ["1"])
        second = str(env.task.case.jobs["2"].write)
        assert finish(env, lambda action, second=second: "It's all done." if action == second else action)[0] == 0


@pytest.mark.parametrize("action", ["cancel", "return"])
def test_a_request_that_is_withdrawn_part_way_must_be_left_undone(action):
    def wanted(case):
        first, *others = case.goal.rounds[0]
        is_withdrawn = first.revision and first.revision.withdrawn and not case.jobs["1"].refusal
        return not others and first.action == action and is_withdrawn

    obliging, heedless = find(wanted) + find(wanted)
    assert finish(obliging)[0] == 1
    heedless.step(to_proposal(heedless))
    heedless.step(str(heedless.task.case.jobs["1"].write))
    assert finish(heedless)[1]["checks"]["records"] == 0


def test_in_every_persona_only_a_yes_sounds_like_one():
    for persona in PERSONAS.values():
        for kind, wordings in persona.phrases.items():
            assert kind in PHRASES
            assert all(("yes" in wording.lower()) == (kind == "yes") for wording in wordings)
