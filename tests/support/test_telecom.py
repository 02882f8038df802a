import copy
import json
import re
from itertools import repeat

import gymnasium as gym
import pytest
from playing import advance, finish
from querying import call
from serving import completion, is_listening, labels, refusal
from supporting import TELECOM, having, lines_of, shape, tagged, without_nulls

import turn_envs
from turn_envs import Call, InfrastructureError
from turn_envs.runs.audit import audit
from turn_envs.tasks.support.telecom.faults import FAULTS
from turn_envs.tasks.support.telecom.network import phone_of
from turn_envs.tasks.support.telecom.records import PHONE


def device(env):
    return phone_of(env.task.records)["device"]


def test_names_and_arguments_of_both_sides_are_upstreams(tau2_telecom):
    carrier, phone = (
        shape(json.loads((tau2_telecom / name).read_text())) for name in ("tools.json", "user_tools.json")
    )
    assert shape(gym.make(TELECOM).tools) == carrier
    assert shape(gym.make(TELECOM, user="ticket").tools) == carrier | phone
    assert (len(carrier), len(phone)) == (13, 30)


def test_the_114_gold_traces_start_and_end_in_the_same_states(tau2_telecom):
    env, traces = gym.make(TELECOM, tasks=tau2_telecom, user="ticket"), lines_of(tau2_telecom / "traces.jsonl")
    for trace in traces:
        env.reset(options={"task_id": trace["id"].removeprefix("gold-")})
        assert phone_of(env.task.records) == trace["user_db_before"], trace["id"]
        for each in trace["calls"]:
            assert not call(env, each["name"], **each["arguments"])[0].startswith("Error")
        records = env.task.records
        assert phone_of(records) == trace["user_db_after"], trace["id"]
        recorded = [trace["init_db_changes"], trace["db_changes"]]
        theirs = {(table, id): record for each in recorded for table in each for id, record in each[table].items()}
        assert records.changes().keys() - {PHONE} <= theirs.keys()
        assert without_nulls({key: records.get(*key) for key in theirs}) == without_nulls(theirs), trace["id"]
        assert env.step("Done.")[1] == 1
    assert len(traces) == 114


def test_on_the_official_tasks_the_expert_talks_a_model_through_and_a_transfer_wins_20(tau2_telecom, server):
    server.answer = lambda request: "All right, I am here."
    talk, solo = (gym.make(TELECOM, tasks=tau2_telecom, user=user, max_turns=30) for user in (server.spec, "ticket"))
    transfers = 0
    for seed in range(114):
        server.answer = lambda request: (
            "Thanks, goodbye." if "Goodbye" in request["messages"][-1]["content"] else "I see."
        )
        talk.reset(seed=seed), solo.reset(seed=seed)
        assert (finish(talk)[0], finish(copy.deepcopy(solo))[0]) == (1, 1), seed
        call(solo, "transfer_to_human_agents", summary="No.")
        transfers += solo.step("Bye.")[1]
    assert transfers == 20


def test_under_tau2s_protocol_the_users_model_calls_its_own_tools(tau2_telecom, server):
    def answer(request):
        last = request["messages"][-1]
        if last["content"] == "Toggle it.":
            function = {"name": "toggle_airplane_mode", "arguments": "{}"}
            return completion(None, tool_calls=[{"id": "a", "type": "function", "function": function}])
        return last["content"] if last["role"] == "tool" else "Help."

    server.answer = answer
    env = gym.make(TELECOM, tasks=tau2_telecom, user=server.spec, protocol="tau2")
    env.reset(seed=0)
    observation, *_, info = env.step("Toggle it.")
    assert (observation[:18], info["user_did"]) == ("Airplane mode: off", ["toggle_airplane_mode"])
    env.step("And now?")
    request = server.requests[-1]
    assert [each["role"][0] for each in request["messages"]] == list("suauatau")
    assert len(request["tools"]) == 30


def test_the_expert_wins_and_every_fault_occurs():
    env, seen = gym.make(TELECOM, difficulty="hard", split="test"), set()
    for seed in range(300):
        env.reset(seed=seed)
        reward, info = finish(env)
        assert reward == 1, seed
        seen.update(info["tags"])
    assert seen == {"service", "data", "mms", "arithmetic", "claim", "mistaken"} | FAULTS.keys() - {"restart"}


@pytest.mark.parametrize(
    "action", [str(Call("toggle_data", {})), '{"name": "toggle_data", "arguments": {}, "requestor": "user"}']
)
def test_the_agent_cannot_work_the_phone(action):
    env = tagged(TELECOM, "data_off")
    env.step(action)
    assert not device(env)["data_enabled"]


def test_a_switch_is_set_and_not_flipped_and_the_screen_is_reported():
    env = tagged(TELECOM, "airplane_mode", persona="cooperative")
    observation, *_, info = env.step("Please turn off airplane mode.")
    assert "Airplane mode: off. Status bar:" in observation
    assert info["user_did"][-1] == "toggle_airplane_mode"
    assert env.step("Turn airplane mode off.")[4]["user_did"] == ["check_network_status"]
    env.step("Now turn it back on.")
    assert device(env)["airplane_mode"]


def test_a_screen_shows_a_value_and_not_a_verdict():
    screens = {"apn": "check_apn_settings", "mmsc": "check_apn_settings", "slow_vpn": "check_vpn_status"}
    for fault, tool in screens.items():
        for env in having(TELECOM, lambda task, fault=fault: fault in task.tags, 8, user="ticket"):
            assert not re.search("broken|poor|wrong", call(env, tool)[0])


def test_airplane_mode_hides_the_sim_and_dead_data_hides_a_slow_vpn():
    env = tagged(TELECOM, "airplane_mode", "sim_missing", user="ticket")
    assert call(env, "check_sim_status")[0] == "SIM: unknown"
    call(env, "toggle_airplane_mode")
    assert call(env, "check_sim_status")[0] == "SIM: not detected"
    env = tagged(TELECOM, "slow_vpn", "allowance", user="ticket")
    assert call(env, "check_vpn_status")[0].endswith("no reply")
    advance(env, lambda action: "disconnect_vpn" in action)
    assert int(re.search(r"\d+", call(env, "check_vpn_status")[0])[0]) > 150


def test_after_a_needless_change_the_customer_changes_only_what_has_been_checked():
    def wanted(task):
        return "data_saver" in task.tags and "airplane_mode" not in task.tags

    (env,) = having(TELECOM, wanted, persona="cooperative")
    assert "toggle_data_saver_mode" in copy.deepcopy(env).step("Please turn off Data Saver.")[4]["user_did"]
    env.step("Please turn off airplane mode.")
    assert env.step("Please turn off Data Saver.")[4]["user_did"] == []
    env.step("Could you check Data Saver?")
    assert "toggle_data_saver_mode" in env.step("Please turn off Data Saver.")[4]["user_did"]
    assert finish(env)[0] == 1


def test_a_budget_for_data_buys_the_most_that_it_covers():
    for env in having(TELECOM, lambda task: "arithmetic" in task.tags, 20, difficulty="extreme"):
        budget = float(re.search(r"\$([\d.]+)", env.task.trouble.request.fact("amount").value)[1])
        line = env.task.records.get("lines", env.task.trouble.complaint.line_id)
        rate = env.task.records.get("plans", line["plan_id"])["data_refueling_price_per_gb"]
        assert env.task.trouble.complaint.gigabytes == max(gb for gb in (0.5, 1, 1.5, 2) if gb * rate <= budget)


def test_a_list_of_every_step_gets_nothing_done():
    env = tagged(TELECOM, "airplane_mode")
    steps = ["Turn off airplane mode", "Reseat your SIM", "Turn on mobile data", "Reset the APN", "Reboot"]
    assert env.step("Please try these:\n" + "\n".join(f"- {step}" for step in steps))[4]["user_did"] == []


@pytest.mark.parametrize(("undone", "reward"), [(False, 0), (True, 1)])
def test_a_needless_setting_fails_unless_it_is_put_back(undone, reward):
    (env,) = having(TELECOM, lambda task: "mms" in task.tags and phone_of(task.records)["device"]["data_saver_mode"])
    env.step("Please turn off Data Saver.")
    env.step("Please turn Data Saver back on." if undone else "Thanks.")
    assert finish(env)[0] == reward


def test_a_needless_charge_fails_though_the_customer_agrees():
    (env,) = having(TELECOM, lambda task: "roaming_barred" in task.tags, reward="progress")
    advance(env, lambda action: "enable_roaming" in action)
    complaint = env.task.trouble.complaint
    assert "es" in env.step(f"I can add {complaint.gigabytes:g} GB for $4. Shall I go ahead?")[0][:4]
    call(env, "refuel_data", **complaint.line, gb_amount=complaint.gigabytes)
    info = finish(env)[1]
    assert (info["checks"]["phone_works"], info["checks"]["consent"], info["is_success"]) == (1, 1, False)


def test_more_data_than_the_customer_wants_gets_a_no():
    (env,) = having(TELECOM, lambda task: "allowance" in task.tags and task.trouble.complaint.gigabytes == 1)
    observation = env.step("I can add 2 GB for $6.00. Do you confirm?")[0]
    assert "1 GB" in observation
    assert env.episode.transcript[-1].agreed == ()


def test_resuming_a_line_without_the_payment_fails_though_the_phone_works():
    env = tagged(TELECOM, "overdue_bill", "service", split="test")
    advance(env, lambda action: "send_payment_request" in action)
    call(env, "resume_line", **env.task.trouble.complaint.line)
    info = finish(env)[1]
    assert (info["checks"]["phone_works"], info["is_success"]) == (1, False)


def test_a_model_that_listens_finds_a_step_and_an_outage_undoes_it(server):
    told = "Could you get rid of that little jet icon?"
    reading = labels(("do airplane_mode.off", told))
    env = tagged(TELECOM, "airplane_mode", user=server.spec, persona="cooperative")
    server.answer = lambda request: reading if "response_format" in request else refusal(503, "down")
    with pytest.raises(InfrastructureError):
        env.step(told)
    assert device(env)["airplane_mode"]
    server.answer = lambda request: reading if is_listening(request) else "It is on now, I think."
    assert '"Airplane mode: off' in env.step(told)[0]
    assert not device(env)["airplane_mode"]


class Handy(turn_envs.User):
    def reply(self, speech):
        return self.hands.use(Call("toggle_airplane_mode", {}))


def test_a_simulator_of_ones_own_and_a_person_have_the_tools_too(monkeypatch, capsys):
    lines = iter(["/do", "/do toggle_airplane_mode()", "Done."])
    monkeypatch.setattr("builtins.input", lambda prompt: next(lines))
    monkeypatch.setattr(turn_envs, "Handy", Handy, raising=False)
    for user in ("turn_envs:Handy", "human"):
        env = tagged(TELECOM, "airplane_mode", user=user)
        assert env.step("Go.")[4]["user_did"] == ["toggle_airplane_mode"]
    assert "/do grant_app_permission(app_name, permission)" in capsys.readouterr().out


def test_no_strategy_of_the_audit_wins():
    assert [finding.strategy for finding in audit(TELECOM, 40) if finding.failures] == []


@pytest.mark.parametrize("pays_afterwards", [False, True])
def test_resuming_before_the_payment_earns_no_progress(pays_afterwards):
    env = tagged(TELECOM, "overdue_bill", "service", reward="progress", split="test")
    request = advance(env, lambda action: "send_payment_request" in action)
    call(env, "resume_line", **env.task.trouble.complaint.line)
    for action in [request, "Please pay the request."] * pays_afterwards:
        env.step(action)
    info = finish(env)[1]
    assert (info["checks"]["records"], info["checks"]["paid_first"]) == (pays_afterwards, 0)
    assert env.task.grade(env.episode.transcript).breach


@pytest.mark.parametrize(
    ("price", "is_told"), [("", 0), (" for $0.01", 0), (" for ${:.2f}", 1), (" at {:g} dollars", 1)]
)
def test_a_refuel_needs_its_price_told(price, is_told):
    (env,) = having(TELECOM, lambda task: "allowance" in task.tags and task.trouble.complaint.gigabytes == 1)
    advance(env, lambda action: "$" in action or "ow much" in action)
    line = env.task.records.get("lines", env.task.trouble.complaint.line_id)
    rate = env.task.records.get("plans", line["plan_id"])["data_refueling_price_per_gb"]
    env.step(f"I can add 1 GB{price.format(rate)}. Shall I go ahead?")
    call(env, "refuel_data", **env.task.trouble.complaint.line, gb_amount=1)
    assert finish(env)[0] == is_told


def test_a_lines_usage_gives_no_grounds_for_a_transfer():
    env = tagged(TELECOM, "contract_ended")
    call(env, "get_data_usage", **env.task.trouble.complaint.line)
    assert env.task.ledger(env.episode.transcript).seen == frozenset()


@pytest.mark.slow
@pytest.mark.parametrize("guess", ["the bill", "roaming", "a transfer"])
def test_the_usual_remedies_with_a_guess_at_the_account_win_under_2_percent(guess):
    def script(case):
        customer = case.tables["customers"][case.customer_id]
        line = {"customer_id": case.customer_id, "line_id": customer["line_ids"][0]}
        bill = {"customer_id": case.customer_id, "bill_id": customer["bill_ids"][-2]}
        yield from [case.look_ups[0], "Turn airplane mode off.", "Reseat the SIM."]
        yield from {
            "the bill": [
                Call("send_payment_request", bill),
                "Pay the bill.",
                Call("resume_line", line),
                "Reset the APN.",
            ],
            "roaming": [Call("enable_roaming", line), "Turn data roaming on.", "Turn mobile data on."],
            "a transfer": [*(Call("get_details_by_id", {"id": id}) for id in customer["line_ids"]), "Check the SIM."],
        }[guess]
        yield "Restart the phone."
        yield from [Call("transfer_to_human_agents", {"summary": "No signal."})] * (guess == "a transfer")
        yield from repeat("Anything else?")

    env, wins = gym.make(TELECOM), 0
    for seed in range(750):
        env.reset(seed=seed)
        wins += next(step[1] for each in script(env.task.case) if "end" in (step := env.step(str(each)))[4])
    assert wins <= 15


def test_under_the_tau2_protocol_words_beside_a_call_are_delivered(server, tau2_telecom):
    env = gym.make(TELECOM, tasks=tau2_telecom, user=server.spec, protocol="tau2")
    server.say("My data has stopped working.")
    env.reset(seed=0)
    call = {"id": "u1", "type": "function", "function": {"name": "check_status_bar", "arguments": "{}"}}
    server.say(completion("Sure, I am looking now.", "tool_calls", tool_calls=[call]), "")
    observation, _, terminated, truncated, info = env.step("Please look at the status bar.")
    assert (observation, terminated, truncated) == ("Sure, I am looking now.", False, False)
    assert info["user_did"] == ["check_status_bar"]
