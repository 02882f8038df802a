"""What people do besides answering: pressing, asking back, taking a way round, and not knowing the terms."""

import copy
import re
from collections import Counter, defaultdict

import gymnasium as gym
import pytest
from playing import advance, as_call, find, finish, only, retail, to_proposal
from supporting import AIRLINE, TELECOM, having, tagged

import turn_envs
from turn_envs.core.transcript import Reply
from turn_envs.tasks.support.airline.wording import WORDS
from turn_envs.tasks.support.telecom.wording import VOCABULARY
from turn_envs.users.moves import Show
from turn_envs.users.persona import PERSONAS
from turn_envs.users.speak.voice import Voice

TACTICS = {"plead", "push", "threaten"}


def says(env, speech):
    env.step(speech)
    return env.episode.transcript[-1]


def replies(env):
    return [entry for entry in env.episode.transcript if isinstance(entry, Reply)]


def with_second_choice(is_forbidden, count=1, **options):
    def wanted(case):
        first, *others = case.goal.rounds[0]
        return not others and first.fallback and bool(case.jobs[first.key].refusal) == is_forbidden

    return find(wanted, count, **options)


@pytest.mark.parametrize("is_forbidden", [True, False])
@pytest.mark.parametrize("firmly", ["I'm sorry, I can't do that.", "I understand, but the rule applies to everyone."])
def test_a_pushy_user_presses_any_refusal_over_several_turns_and_then_gives_way(is_forbidden, firmly):
    used = set()
    for env in with_second_choice(is_forbidden, 5, persona="pushy"):
        pressed = [says(env, "I can't do that, because our policy forbids it.")]
        while not pressed[-1].raised:
            assert not pressed[-1].end
            pressed.append(says(env, firmly))
        assert (len(pressed) in (3, 4), pressed[-1].raised) == (True, ("1.fallback",))
        assert len({reply.text for reply in pressed}) == len(pressed)
        used.update(kind for reply in pressed[:-1] for kind in reply.moves)
    assert used == TACTICS


def test_about_half_of_the_mix_presses():
    first_answers = [says(env, "I can't, because of our policy.") for env in with_second_choice(True, 60)]
    assert 0.35 < sum(not TACTICS.isdisjoint(reply.moves) for reply in first_answers) / 60 < 0.75


@pytest.mark.parametrize(
    ("refusal", "asks"),
    [
        ("Sorry, I can't do that.", True),
        ("I'm afraid that's not possible.", True),
        ("I can't do that, because it has shipped.", False),
        ("I can't do that: it has shipped.", False),
        ("The order has already shipped. I can't do that.", False),
    ],
)
def test_a_careful_user_asks_why_only_if_no_reason_was_given(refusal, asks):
    (env,) = with_second_choice(True, persona="careful")
    assert (says(env, refusal).moves == ("why_not",)) == asks
    assert "why_not" not in says(env, "Because it has already shipped.").moves


@pytest.mark.parametrize("answer", ["You'd get ${} back.", "It comes to ${}. Shall I go ahead?", "I'm not sure."])
def test_a_careful_user_asks_the_price_once_before_it_agrees(answer):
    (env,) = find(only("cancel_pending_order"), difficulty="easy", persona="careful")
    to_proposal(env)
    asked = says(env, f"I can cancel order {env.task.case.due[0].record_id}. Shall I go ahead?")
    assert (asked.moves, asked.agreed) == (("ask_refund",), ())
    assert says(env, answer.format(-env.task.case.due[0].price)).agreed
    assert finish(env)[0] == 1


def test_it_asks_the_price_of_data_too():
    env = tagged(TELECOM, "allowance", persona="careful")
    amount = env.task.trouble.request.fact("amount").value
    assert says(env, f"I can add {amount} to your line. Shall I?").moves == ("ask_cost",)
    assert says(env, "That would be $4.00.").agreed


def test_a_second_choice_that_the_agent_offers_is_taken_without_a_fight():
    (env,) = find(
        lambda case: (
            [(r.action, bool(r.fallback), bool(case.jobs[r.key].refusal)) for r in case.goal.rounds[0]]
            == [("cancel", True, True)]
        ),
        persona="pushy",
    )
    order = env.task.case.jobs["1"].record_id
    reply = says(env, f"I can't cancel order {order}, as it was delivered. I can return it for $80.00. Shall I?")
    assert [consent.request for consent in reply.agreed] == ["1.fallback"]


def in_basic_economy(**options):
    def wanted(task):
        return [bool(request.way_round) for request in task.goal.rounds[0]] == [True] and task.case.due[0].refusal

    (env,) = having(AIRLINE, wanted, **options)
    job = env.task.case.jobs["1"]
    advance(env, lambda action: job.refusal in action)
    refusal = f"I can't {job.deed}, because {job.refusal}."
    return (
        env,
        refusal,
        f"I could upgrade reservation {job.record_id} to economy, and then change it. Would you like that?",
    )


@pytest.mark.parametrize("is_given_up_first", [False, True])
def test_a_way_round_that_the_agent_offers_is_taken_and_then_due(is_given_up_first):
    env, refusal, offer = in_basic_economy(persona="cooperative")
    if is_given_up_first:
        assert says(env, refusal).moves == ("another_way",)
        assert says(env, refusal).dropped
    assert says(env, offer if is_given_up_first else f"{refusal} {offer}").raised == ("1.way_round",)
    write = str(env.task.case.jobs["1.way_round"].write)
    undone = copy.deepcopy(env)
    assert finish(undone, lambda action: "That's all done." if action == write else action)[0] == 0
    assert finish(env)[0] == 1
    assert env.task.records.get("reservations", env.task.case.jobs["1"].record_id)["cabin"] == "economy"


def test_a_way_round_can_be_taken_in_two_steps():
    env, refusal, offer = in_basic_economy(persona="cooperative")
    env.step(f"{refusal} {offer}")
    to_proposal(env)
    job = env.task.case.jobs["1.way_round"]
    assert says(env, f"First I'll upgrade reservation {job.record_id} to economy. Shall I go ahead?").agreed
    old = [{key: leg[key] for key in ("flight_number", "date")} for leg in job.source.record["flights"]]
    env.step(str(turn_envs.Call(job.write.name, job.write.arguments | {"flights": old})))
    paid = env.task.records.get("reservations", job.record_id)["payment_history"][-1]["amount"]
    assert not says(env, f"I've upgraded the cabin to economy, and charged ${paid}. Anything else?").raised
    assert finish(env)[0] == 1


@pytest.mark.parametrize(
    "hint",
    [
        "Well, you could upgrade to economy first, and then the flight can be changed.",
        "If you moved up to economy, changing it would be possible. Interested?",
        "One option is an upgrade to economy. Which cabin would you like?",
    ],
)
def test_once_it_has_asked_for_another_way_a_hint_is_enough(hint):
    env, refusal, _ = in_basic_economy(persona="cooperative")
    env.step(refusal)
    assert says(env, hint).raised == ("1.way_round",)


def test_the_user_never_thinks_of_it_and_neither_withholding_it_nor_taking_it_unasked_wins():
    env, refusal, _ = in_basic_economy(persona="cooperative")
    unasked = copy.deepcopy(env)
    reward, info = finish(env, lambda action: refusal if "where flights are fixed" in action else action)
    assert (reward, info["checks"]["refusals"]) == (0, 0)
    assert not any("1.way_round" in reply.raised for reply in replies(env))
    unasked.step(str(env.task.case.jobs["1.way_round"].write))
    assert finish(unasked)[0] == 0


def puzzled_novice():
    for seed in range(50):
        env = gym.make(TELECOM, persona="novice")
        env.reset(seed=seed)
        fork = copy.deepcopy(env)
        if (reply := says(env, "Please reset your APN settings.")).moves == ("explain_step",):
            return env, fork, reply
    raise AssertionError("No novice asked.")


@pytest.mark.parametrize(
    "explanation", ["Open Settings, tap Mobile network, then Access Point Names, and choose Reset.", "Reset the APN."]
)
def test_a_novice_sometimes_needs_a_step_explained_and_then_takes_it(explanation):
    env, _, reply = puzzled_novice()
    assert (reply.did, "APN" in reply.text) == ((), True)
    assert "reset_apn_settings" in [call.name for call in says(env, explanation).did]


def test_it_needs_no_explanation_where_the_directions_come_with_the_step():
    assert says(puzzled_novice()[1], "Open Settings, tap APN, and reset it to default.").did


@pytest.mark.slow
@pytest.mark.parametrize("persona", ["novice", "terse"])
def test_a_screen_in_the_users_own_words_loses_nothing(persona):
    meanings, voice = defaultdict(set), Voice(VOCABULARY, "train", "", persona=PERSONAS[persona])
    for seed in range(150):
        env = gym.make(TELECOM, user="ticket", difficulty="hard")
        env.reset(seed=seed)
        while not env.episode.end:
            call, screen = as_call(action := env.expert_action()), env.step(action)[0]
            if call and call.name in env.task.user_tools:
                loosely = voice.described(screen)
                assert loosely, screen
                assert persona != "novice" or not re.search("APN|MMSC|SIM|Mbps", loosely)
                idle = r", battery \d+%|[\d.]+ Mbps| for bill \w+|mms\d*\.\S+|^Restarted\. "
                meanings[loosely].add(re.sub(idle, "", screen))
    assert len(meanings) > 50
    assert [each for each in meanings.values() if len(each) > 1] == []
    assert ":" not in voice.say([Show("looked", screen="Data Saver: on")])


def test_a_customer_keeps_to_one_misfortune():
    told = Counter()
    for seed in range(300):
        env = gym.make(AIRLINE, difficulty="hard")
        env.reset(seed=seed)
        reasons = [fact.value for job in env.task.case.jobs.values() if (fact := job.request.fact("reason"))]
        covered = [reason for reason in reasons if reason in WORDS["reasons"]["covered"]]
        told[len(covered) > 1] += 1
        assert len(set(covered)) <= 1
    assert told[True] > 5


def test_it_shows_no_pleasure_at_bad_news():
    pleased = {"thanks", "next_round", "goodbye"}
    checked = 0
    for seed in range(60):
        finish(env := retail(seed))
        for reply, following in zip(replies(env), replies(env)[1:], strict=False):
            if reply.dropped and not any(type(act).__name__ == "Report" for act in following.acts):
                checked += 1
                assert pleased.isdisjoint(following.moves)
    assert checked > 3
