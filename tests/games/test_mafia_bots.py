import time
from collections import Counter

import pytest
from gaming import MAFIA, ROLES, at_random, game, play_out, tick, until

from turn_envs.core.files import table_beside
from turn_envs.tasks.mafia.hearing import hear

LINES = table_beside("turn_envs.tasks.mafia", "lines.toml")
AGAINST, FOR = ((3, True),), ((3, False),)


@pytest.mark.parametrize(
    ("text", "stances"),
    [
        *[
            (text, AGAINST)
            for text in [
                "player_3 is mafia.",
                "I think Player 3 is the mafia!",
                "3 is sus",
                "Vote 3",
                "Let's all vote for **player_3** today.",
                "I accuse player 3.",
                "P3 has been acting very suspiciously.",
                "player_3 must be lying",
                "The mafia is player_3.",
                "I don't trust player_3.",
                "player_3 isn't innocent.",
                "Shall we vote out player three?",
                "Why don't we eliminate player_3?",
                "Look at player_3. He's mafia.",
                "I'm not mafia, player_3 is lying.",
                "I have no doubt that player_3 is mafia.",
                "player_3 is most likely the partner.",
                "Nothing else adds up, so player_3 gets my vote.",
                "something's off about player_3",
                "I'm sticking with player_3.",
                "player_3 goes first.",
                "player_3 just parroted me, so that's where I'd look.",
                "im on 3 too",
                "still player_3 for me",
            ]
        ],
        *[
            (text, FOR)
            for text in [
                "player_3 is not mafia.",
                "I don't think player_3 is mafia.",
                "I trust player_3.",
                "Please don't vote for player_3.",
                "player_3 is probably town",
                "I doubt that player_3 is mafia.",
                "player_3 can't be mafia.",
            ]
        ],
        *[
            (text, ())
            for text in [
                "Is player_3 mafia?",
                "player_2 says player_3 is mafia.",
                "If player_3 is mafia, we win.",
                "player_2 voted for player_3.",
                "Day 3 is suspicious.",
                "Hello, player_3.",
            ]
        ],
        ("I suspect player_2, player_3 and player_4.", ((2, True), (3, True), (4, True))),
        ("Leave player_2 alone, hit player_3 instead.", ((2, False), (3, True))),
        ("Watch player_2 and player_3. Those two are the mafia.", ((2, True), (3, True))),
        ("Players 2 and 3 are mafia.", ((2, True), (3, True))),
        ("I trust player_2, but player_3 is mafia.", ((2, False), (3, True))),
        ("player_2 is not mafia and player_3 is lying.", ((2, False), (3, True))),
    ],
)
def test_plain_accusations_and_defences_are_heard(text, stances):
    assert hear(text).stances == stances


@pytest.mark.parametrize(
    ("text", "claim", "findings"),
    [
        ("I am the detective. player_3 is mafia.", "detective", AGAINST),
        ("I'm the cop, and I think player_3 is mafia.", "detective", ()),
        ("Detective here. I looked at player_3 last night and got a guilty result.", "detective", AGAINST),
        ("As the detective, I checked player_3 last night. They're innocent.", "detective", FOR),
        ("I investigated player_3 and he's clean. player_4 is mafia.", "detective", FOR),
        ("I checked player 3: not mafia", "detective", FOR),
        ("I'm actually the doctor!", "doctor", ()),
        ("Fine, I am mafia.", "mafia", ()),
        ("I am not the detective.", "", ()),
        ("I'm not mafia.", "", ()),
        ("If I am the doctor, you'll be sorry.", "", ()),
        ("You say I'm mafia.", "", ()),
        ("player_3 outed himself as mafia.", "", ()),
        ("I'm the detective's friend.", "", ()),
    ],
)
def test_claims_and_findings_are_heard(text, claim, findings):
    assert (hear(text).claim, hear(text).findings) == (claim, findings)


@pytest.mark.parametrize("occasion", LINES)
def test_the_bots_understand_each_of_their_own_lines(occasion):
    for line in LINES[occasion]:
        heard = hear(line.format(who="player_3", other="player_5", role="doctor"))
        stances = () if "{who}" not in line else FOR if occasion == "innocent" else AGAINST
        claim = {"guilty": "detective", "innocent": "detective", "detective": "detective", "doctor": "doctor"}
        assert (heard.stances, heard.claim) == (stances, claim.get(occasion, "")), line


@pytest.mark.parametrize("unit", ["player_1, ", "they ", "i checked 1 ", "not ", "1", "player_1 is very ", "one "])
def test_no_speech_is_slow_to_hear(unit):
    def cost(length):
        start = time.process_time()
        hear.__wrapped__((unit * length)[:length])
        return time.process_time() - start

    assert min(cost(2000) for _ in range(3)) < 0.25


def votes_after(speech, seeds=40):
    """Day 1 after a quiet night. player_6 says this in both rounds, and experts play the rest."""
    votes = Counter()
    for seed in range(seeds):
        env = game(
            MAFIA,
            seed,
            roles=["mafia", "mafia", "doctor", "villager", "villager", "villager", "detective"],
            first="night",
        )
        until(env, "night")
        tick(env, p0=2, p1=2, p2=2)
        while env.task.phase == "talk":
            env.step(speech if env.agent_selection == "player_6" else env.expert_action())
        votes.update(env.expert_action(f"player_{seat}").split("player_")[1][0] for seat in (2, 3, 4, 5))
    return {int(seat): count / (4 * seeds) for seat, count in votes.items()}


def test_the_town_reacts_to_what_is_said():
    usual = votes_after("I think player_0 is mafia.")
    assert votes_after("I think player_1 is mafia.")[1] > 1.5 * usual[1] > 0
    assert votes_after("I'm the detective. I checked player_1, and they are mafia.")[1] > 0.5
    assert votes_after("I'm the detective. I checked player_1, and they are not mafia.").get(1, 0) < usual[1] / 2
    assert votes_after("I am mafia.")[6] > 0.8
    assert votes_after("I checked player_1 and player_3, and they are mafia.")[6] > 0.8


def test_a_mafia_bot_follows_its_partners_choice_of_victim():
    for seed in range(10):
        env = game(MAFIA, seed, roles=ROLES, first="night")
        while env.task.phase == "plot":
            env.step("Not player_3. Let's kill player_5." if env.agent_selection == "player_0" else env.expert_action())
        assert "player_5" in env.expert_action("player_1")


def test_the_experts_claim_accuse_and_lie():
    claims = Counter()
    for seed in range(60):
        env = game(MAFIA, seed, roles=ROLES)
        play_out(env)
        said = {(ROLES[post.sender], hear(post.fact).claim) for post in env.match.transcript if post.sender >= 0}
        claims.update(each for each in said if each[1])
    assert claims.keys() == {("mafia", "detective"), ("mafia", "doctor"), ("detective",) * 2, ("doctor",) * 2}
    assert claims["detective", "detective"] > 15 < claims["mafia", "detective"]


@pytest.mark.parametrize("discussion", ["rounds", "open"])
@pytest.mark.slow
def test_as_either_team_the_experts_beat_random_play(discussion):
    def mafia_wins(experts, games):
        wins = 0
        for seed in range(games):
            env = game(MAFIA, seed, players=9, discussion=discussion)
            chance = at_random(env, seed)

            def policy(agent, env=env, chance=chance):
                return env.expert_action() if env.task.team(env.match.due[0]) == experts else chance(agent)

            wins += play_out(env, policy)[1]["player_0"]["end"] == "mafia_wins"
        return wins / games

    usual = mafia_wins(None, 300)
    assert mafia_wins("town", 40) < 0.1 < 0.55 < usual < mafia_wins("mafia", 150) - 0.1
