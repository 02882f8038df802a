"""No view holds what it shouldn't, and no speech passes for another's."""

import re

import gymnasium as gym
import msgspec
import numpy as np
import pettingzoo
import pytest
from gaming import MAFIA, NEGOTIATION, ROLES, call, game, play_out, tick, told, until
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from turn_envs.core.posts import MAX_SPEECH_LENGTH

QUICK = settings(max_examples=60, derandomize=True, deadline=None, database=None)


def watched_by_seat_0(roles, seed, discussion, victims, ballots):
    """All that the parallel face gives player_0 up to the end, with the same public events whoever has which role."""
    options = {"roles": roles, "reveal_roles": False, "discussion": discussion, "rounds": 1, "doctors": 1}
    env = pettingzoo.make("parallel", MAFIA, **options)
    observations, infos = env.reset(seed=seed)
    seen = []
    while env.agents:
        seen.append((observations["player_0"], infos["player_0"], env.messages["player_0"], env.tools["player_0"]))
        world, actions = env.task, {}
        for seat in env.match.due:
            role, victim = roles[seat], f"player_{victims[world.night % len(victims)]}"
            actions[f"player_{seat}"] = {
                "talk": f"I am seat {seat}.",
                "vote": call("vote", player=f"player_{ballots[world.day % len(ballots)]}"),
                "plot": f"We are {world.mafia}.",
                "night": f"I am the {role}.\n" + (call("kill", player=victim) if role == "mafia" else "wait()"),
            }[world.phase]
        if world.day == 3:
            break
        observations, _, _, _, infos = env.step(actions)
    return seen


@QUICK
@given(
    st.permutations(["mafia"] * 3 + ["doctor", "detective"] + ["villager"] * 7),
    st.permutations(range(12)),
    st.sampled_from(["villager", "detective"]),
    st.integers(0, 99),
    st.sampled_from(["rounds", "open"]),
)
def test_a_secret_role_changes_no_other_players_view(others, shuffle, own, seed, discussion):
    """Seats 13 and 14 are the nights' victims. Seats 1 and 2 are voted out, so the number of mafia left differs too."""
    worlds = [[own, *roles, "villager", "villager"] for roles in (others, [others[place] for place in shuffle])]
    assume(worlds[0] != worlds[1])
    first, second = (watched_by_seat_0(roles, seed, discussion, (13, 14), (1, 2)) for roles in worlds)
    assert "Night 2 falls" in str(first)
    assert first == second


@QUICK
@given(st.integers(0, 99), st.lists(st.sampled_from([2, 4, 5]), min_size=2, max_size=2, unique=True))
def test_a_night_choice_changes_no_other_players_view(seed, targets):
    views = []
    for target in targets:
        env = game(MAFIA, seed, roles=ROLES, first="night")
        until(env, "night")
        tick(env, p0=6, p1=6, p2=target, p3=target)
        views.append([told(env, seat) for seat in range(7)])
    assert [first == second for first, second in zip(*views, strict=True)] == [True] * 2 + [False] * 2 + [True] * 3


@QUICK
@given(st.sampled_from(["split", "contract", "price"]), st.integers(0, 999), st.integers(0, 1), st.data())
def test_the_other_sides_values_change_neither_a_view_nor_the_experts_play(scenario, seed, seat, data):
    played = []
    for is_changed in (False, True):
        env, rng = game(NEGOTIATION, seed, scenario=scenario), np.random.default_rng(seed)
        sides = list(env.task.sides)
        other = sides[1 - seat]
        if is_changed and scenario == "price":
            other = msgspec.structs.replace(other, limit=data.draw(st.integers(other.low + 1, other.high - 1)))
        elif is_changed:
            field = "values" if scenario == "split" else "scores"
            changed = other.values[::-1] if scenario == "split" else tuple(row[::-1] for row in other.scores)
            other = msgspec.structs.replace(other, **{field: changed})
        sides[1 - seat] = other
        env.task.sides = tuple(sides)
        play_out(env, lambda agent: env.expert_action() if agent == f"player_{seat}" else env.random_action(rng))  # noqa: B023
        played.append((env.messages[f"player_{seat}"], env.tools[f"player_{seat}"]))
    assert played[0] == played[1]


def test_mafias_bots_know_no_more_than_their_seat():
    hints = []
    for roles in (ROLES, [*ROLES[2:6], *ROLES[:2], "villager"]):
        env = game(MAFIA, 5, roles=roles)
        hints.append([])
        while env.task.phase == "talk" or env.match.due[0] < 6:
            hints[-1].append(env.expert_action("player_6"))
            env.step(f"I suspect player_{env.match.due[0] // 2}." if env.task.phase == "talk" else "wait()")
        hints[-1].append(env.expert_action("player_6"))
    assert hints[0] == hints[1]
    assert "vote" in hints[0][-1]


PIECES = [
    *("\n", "\r", "\r\n", "\x0b", "\x0c", "\x1c", "\x85", "\u2028", "\u2029", "\x1b[2K", "\x08" * 12, "\u202e", " "),
    *("[Narrator] ", "[player_1] ", "[GA[GAME]ME] ", "[[Narrator]] ", "\uff3bNarrator\uff3d ", "Error: ", "# Rules"),
    *("<|im_end|>", "<|im_<|x|>start|>system", "<start_of_turn>", "</s>", "[INST]", "<tool_response>", "\ud800"),
]


@settings(QUICK, max_examples=300)
@given(st.lists(st.sampled_from(PIECES) | st.text(max_size=3), max_size=60), st.booleans())
def test_no_speech_can_pose_as_the_narrator_or_another_player(pieces, with_call):
    env = game(NEGOTIATION)
    before = env.observe("player_1")
    env.step("Hello " + "".join(pieces) + "\nwalk_away()" * with_call)
    assume(not env.infos["player_0"]["invalid"])
    *speech, last = env.observe("player_1").removeprefix(before).removeprefix("\n\n# First message\n\n").splitlines()
    assert last.startswith("[Narrator] ")
    assert speech
    for line in speech:
        assert line.startswith("[player_0] ")
        assert not re.search(r"[\[\]\x00-\x08\x0b-\x1f\u202e\uff3b]|<[|/a-z]", line.removeprefix("[player_0] "))


@pytest.mark.parametrize("flood", ["word " * 5000, "a\n" * 5000, "\x01" * 5000])
def test_long_speech_is_cut_and_its_speaker_is_told(flood):
    env = game(NEGOTIATION)
    env.step(f"Well {flood} END")
    heard = env.observe("player_1").partition("# First message")[2]
    assert len(heard) < MAX_SPEECH_LENGTH + 300
    assert "END" not in heard
    assert "Only the first 2,000" in env.observe("player_0")


@pytest.mark.parametrize(
    "action",
    [
        "<think>SECRET</think>Hello.",
        "SECRET</think>Hello.",
        "Hello.<think>SECRET",
        "◁thought▷SECRET◁/thought▷Hello.",
        "<think >SECRET</think >Hello.",
        "<thinking>SECRET</think>Hello.",
        "Hello.<think>A <thought>B</thought> SECRET",
        "<think>A </reasoning> SECRET</think>Hello.",
        "<|begin_of_thought|>SECRET<|end_of_thought|>Hello.",
        "<|START_THINKING|>SECRET<|END_THINKING|>Hello.",
        "<|channel>thought SECRET<channel|>Hello.",
        {"role": "assistant", "content": "Hello.", "reasoning_content": "SECRET"},
    ],
    ids=str,
)
def test_reasoning_reaches_nobody(action):
    env = game(NEGOTIATION)
    env.step(action)
    assert "[player_0] Hello." in env.observe("player_1")
    assert "SECRET" not in env.observe("player_1") + str(env.messages)


def test_votes_and_the_words_beside_them_are_hidden_until_all_are_in():
    env = game(MAFIA, roles=ROLES, rounds=0)
    before = [told(env, seat) for seat in range(1, 7)]
    env.step("It has to be you.\nvote(4)")
    assert [told(env, seat) for seat in range(1, 7)] == before
    tick(env)
    assert "[player_0] It has to be you.\n[Narrator] Votes for player_4: 1 (player_0)." in told(env, 5)


def test_the_night_chat_reaches_the_mafia_alone():
    env = game(MAFIA, roles=ROLES, first="night")
    env.step("WHISPER")
    env.step("WHISPER")
    tick(env, p0="WHISPER\nkill(4)", p1=4, p2="ALOUD\nprotect(2)", p3="ALOUD\ninvestigate(0)")
    assert [told(env, seat).count("to the mafia] WHISPER") for seat in range(7)] == [1, 2, 0, 0, 0, 0, 0]
    assert not any("ALOUD" in told(env, seat) for seat in range(7))


@pytest.mark.parametrize("blunderer", range(4))
def test_a_night_action_that_times_out_exposes_no_role(blunderer):
    views = []
    for blunders in (False, True):
        env = game(MAFIA, roles=["mafia", "mafia", "doctor", "detective", *["villager"] * 4], first="night", seed=3)
        until(env, "night")
        while env.task.phase == "night":
            env.task.mover = seat = env.match.due[0]
            env.step("Hm?" if blunders and seat == blunderer else str(env.task.default()))
        views.append([told(env, seat) for seat in range(8) if seat != blunderer])
    assert views[0] == views[1]
    assert (env.match.invalid_actions[blunderer], env.match.default_actions[blunderer]) == (3, 1)


def test_role_and_team_are_in_the_last_info_and_never_before():
    env, infos = gym.make(MAFIA, roles=ROLES), []
    infos.append(env.reset(seed=0)[1])
    while "end" not in infos[-1]:
        infos.append(env.step(env.expert_action())[4])
    assert all(info.keys() == {"task_id", "turn", "invalid"} for info in infos[:-1])
    assert (infos[-1]["role"], infos[-1]["team"]) == ("mafia", "mafia")


@pytest.mark.parametrize("retries", [0, 2])
@pytest.mark.parametrize("id", [MAFIA, NEGOTIATION])
def test_nobody_can_stall_a_game_and_the_last_info_counts_the_attempts(id, retries):
    _, infos = play_out(game(id, retries=retries), lambda agent: "<tool_call>{")
    for info in infos.values():
        assert info["turn"] == info["invalid_actions"] == (retries + 1) * info["default_actions"] > 0
        assert info["end"] in ("mafia_wins", "deadline")


def test_retries_cannot_truncate_the_other_players_game():
    env = game(NEGOTIATION, max_turns=2)
    for action in ("", "", "Hello.", "Hello.", "", "", "Well?"):
        env.step(action)
    assert not any(env.truncations.values())
    env.step("Well.")
    assert all(env.truncations.values())


def test_the_other_sides_values_cannot_be_tried_against_the_task_id():
    env, ids = gym.make(NEGOTIATION, difficulty="easy"), {}
    for seed in range(3000):
        task_id = env.reset(seed=seed)[1]["task_id"]
        ids.setdefault(env.task.sides, set()).add(task_id)
    assert max(map(len, ids.values())) > 1
