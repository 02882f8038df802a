"""Ways to play a game that many tests share."""

import numpy as np
import pettingzoo

from turn_envs import Call

MAFIA, NEGOTIATION = "Turn/Mafia-v0", "Turn/Negotiation-v0"
ROLES = ["mafia", "mafia", "doctor", "detective", "villager", "villager", "villager"]


def game(id, seed=0, **options):
    env = pettingzoo.make("aec", id, **options)
    env.reset(seed=seed)
    return env


def call(name, **arguments):
    return str(Call(name, arguments))


def play_out(env, policy=None):
    """With the expert, or `policy(agent)`. Gives each agent's reward and last info."""
    rewards, infos = {}, {}
    for agent in env.agent_iter():
        _, reward, terminated, truncated, info = env.last()
        if terminated or truncated:
            rewards[agent], infos[agent] = reward, info
        env.step(None if terminated or truncated else policy(agent) if policy else env.expert_action())
    return rewards, infos


def at_random(env, seed=0):
    rng = np.random.default_rng(seed)
    return lambda agent: env.random_action(rng)


def tick(env, **actions):
    """Plays one tick of Mafia: `p3=5` has player_3 choose player_5, `p3="..."` has it send that, and the rest wait."""
    for seat in env.match.due.copy():
        action = actions.get(f"p{seat}", "wait()")
        tool = "vote" if env.task.phase == "vote" else next(iter(env.task.tools_of(seat).keys() - {"vote", "wait"}), "")
        env.step(call(tool, player=f"player_{action}") if isinstance(action, int) else action)


def until(env, phase):
    while env.task.phase != phase:
        env.step("wait()")


def told(env, seat):
    """All that has reached a seat so far."""
    return env.match.observation(seat, since=-1)
