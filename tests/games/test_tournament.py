import json
import random
from collections import Counter
from pathlib import Path

import datasets
import msgspec
import pytest
import self_play_served
from gaming import MAFIA, NEGOTIATION, game, play_out
from serving import refusal
from typer.testing import CliRunner

import turn_envs
from turn_envs.cli.main import app
from turn_envs.runs.episode_file import read_episodes
from turn_envs.runs.report.page import write_report


def command(*arguments, input=None):
    return CliRunner().invoke(app, list(map(str, arguments)), input, env={"COLUMNS": "200"})


@pytest.mark.parametrize(("id", "options"), [(MAFIA, {}), (NEGOTIATION, {"scenario": "price"})])
def test_every_agent_has_every_seat_and_role_on_the_same_seeds(id, options):
    result = turn_envs.tournament(id, ["expert", "random", "expert"], episodes=3, **options)
    held = {name: Counter() for name in ("expert", "random", "expert (2)")}
    for played in result.games:
        for view in played.players:
            held[view.name][played.seed, played.task_id, view.agent, view.role] += 1
    assert held["expert"] == held["random"] == held["expert (2)"]
    assert (result.standings.games, result.standings.seeds) == (27, 3)


def test_ratings_order_the_agents_and_grow_surer_with_more_seeds():
    few, many = (turn_envs.tournament(NEGOTIATION, ["random", "expert", "expert"], episodes=n) for n in (5, 60))
    ratings = many.standings.ratings
    assert ratings["expert"].mu == pytest.approx(ratings["expert (2)"].mu, abs=1)
    assert ratings["expert"].mu - 2 * ratings["expert"].sigma > ratings["random"].mu + 2 * ratings["random"].sigma
    assert ratings["expert"].sigma < few.standings.ratings["expert"].sigma
    games = [each for each in many.games if each.holders == {"first": "random", "second": "expert"}]
    cell = many.standings.cross_play["second"]["expert"]["random"]
    assert cell == pytest.approx(sum(each.players[1].reward for each in games) / 60)


def test_the_file_holds_each_players_own_view_and_replays(tmp_path):
    turn_envs.tournament(MAFIA, ["expert", "random"], episodes=1, out=tmp_path / "games.jsonl")
    rows = datasets.load_dataset("json", data_files=str(tmp_path / "games.jsonl"), cache_dir=tmp_path)["train"]
    assert len(rows) == 4
    for line in map(json.loads, (tmp_path / "games.jsonl").read_text().splitlines()):
        env = game(line["env"], line["seed"])
        actions = {view["agent"]: iter(view["actions"]) for view in line["players"]}
        rewards, infos = play_out(env, lambda agent: next(actions[agent]))  # noqa: B023
        for view in line["players"]:
            agent = view["agent"]
            assert (view["messages"], view["tools"]) == (env.messages[agent], env.tools[agent])
            assert (view["reward"], view["role"]) == (rewards[agent], infos[agent]["role"])


def test_a_torn_file_is_finished_and_another_tournaments_is_refused(tmp_path):
    file, agents = tmp_path / "games.jsonl", ["expert", "conceder"]
    turn_envs.tournament(NEGOTIATION, agents, episodes=2, out=file)
    file.write_bytes(file.read_bytes()[:-50])
    assert "4, on 1 seed" in write_report(file).read_text()
    resumed = turn_envs.tournament(NEGOTIATION, agents, episodes=3, out=file)
    assert resumed.standings == turn_envs.tournament(NEGOTIATION, agents, episodes=3).standings
    before = file.read_bytes()
    with pytest.raises(ValueError, match="the agents"):
        turn_envs.tournament(NEGOTIATION, agents[::-1], episodes=3, out=file)
    with pytest.raises(ValueError, match="deadline"):
        turn_envs.tournament(NEGOTIATION, agents, episodes=3, out=file, deadline=2)
    with pytest.raises(ValueError, match="made by a tournament"):
        turn_envs.run(NEGOTIATION, out=file)
    assert file.read_bytes() == before


def test_models_and_bots_meet_and_an_outage_is_no_loss(server, tmp_path):
    def answer(request):
        is_down = "worth 10 points to you" in request["messages"][0]["content"].split("All together")[0]
        return refusal(503, "Down.") if is_down else "accept()" if "offers" in str(request) else "Your offer?"

    server.answer = answer
    url = server.spec["base_url"].replace("//", "//me:hunter2@")
    arguments = (
        "--model",
        "m",
        "--base-url",
        url,
        "--agent",
        "conceder",
        "--episodes",
        12,
        "--out",
        tmp_path / "t.jsonl",
    )
    result = command("tournament", NEGOTIATION, *arguments, "--json")
    standings = json.loads(result.stdout)
    assert result.exit_code == 3
    assert 0 < standings["seeds"] < 12
    assert standings["games"] == 4 * standings["seeds"]
    server.say("accept()")
    result = command("tournament", NEGOTIATION, *arguments)
    assert result.exit_code == 0
    assert all(part in result.stdout for part in ("As first, against", "Rating", "48, on 12 seeds"))
    assert "hunter2" not in (tmp_path / "t.jsonl").read_text()


def test_a_run_of_one_seat_stores_all_views_and_no_password(server, tmp_path):
    server.say("wait()")
    opponents = [server.spec | {"base_url": server.spec["base_url"] + "?key=hunter2"}, "random", "follower"]
    opponents.append(lambda seat, observation: seat.expert_action())
    file = tmp_path / "run.jsonl"
    for episodes in (1, 2):
        summary = turn_envs.run(MAFIA, "follower", episodes=episodes, players=5, opponents=opponents, out=file).summary
    played = read_episodes(file).episodes[0]
    assert [view.name for view in played.players][:4] == ["follower", "m", "random", "follower"]
    assert (played.players[0].messages, played.players[0].reward) == (played.messages, played.reward)
    assert summary.tokens["opponent_output"] > summary.tokens["agent_output"] == 0
    assert "hunter2" not in file.read_text() + write_report(file).read_text()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["Turn/Sokoban-v0"], "not a game"),
        ([MAFIA, "--agent", "hardliner"], "'follower'"),
        ([MAFIA, "-o", "opponents=random"], "does not apply"),
        ([MAFIA, "-o", "seed=1"], "no option 'seed'"),
        ([MAFIA, "--model", "m"], "--base-url"),
        ([MAFIA, "--temperature", "1"], "only with --model"),
        ([MAFIA, "--episodes", "1000000"], "limit is 1,000,000"),
    ],
    ids=str,
)
def test_a_bad_command_says_why(arguments, message):
    result = command("tournament", *arguments)
    assert result.exit_code == 2
    assert message in result.stderr


def test_a_person_can_play_a_seat_and_a_game_can_be_audited():
    result = command("play", NEGOTIATION, "-o", "opponents=conceder", input="Hello.\n/undo\n/hint\nHm.\naccept\n")
    assert all(part in result.stdout for part in ("game:   [Narrator] Round 1", "hint:", "player_1 offers", "reward:"))
    assert command("audit", NEGOTIATION, "--episodes", 30).exit_code == 0
    assert command("audit", NEGOTIATION, "--episodes", 3, "-o", "payoff=zero_sum").exit_code == 1


def test_the_served_self_play_example_gives_advantages_that_cancel_within_each_role(server, tmp_path):
    rng = random.Random(0)
    server.answer = lambda request: f"vote({rng.randrange(5)})"
    self_play_served.main("m", server.spec["base_url"], tmp_path / "samples.jsonl", 2)
    samples = list(map(json.loads, (tmp_path / "samples.jsonl").read_text().splitlines()))
    assert len(samples) == 2 * self_play_served.GROUP * 5
    assert any(sample["advantage"] for sample in samples)
    for role in ("mafia", "villager"):
        assert sum(sample["advantage"] for sample in samples if sample["role"] == role) == pytest.approx(0)


def test_a_tournament_stored_in_format_1_opens_whole(tmp_path):
    sample = Path(__file__).parents[1] / "runs" / "format-1-tournament.jsonl"
    assert [msgspec.to_builtins(each) for each in read_episodes(sample).episodes] == [json.loads(sample.read_text())]
    assert "conceder as first" in write_report(sample, tmp_path / "report.html").read_text()
