"""A player's instructions."""

from functools import lru_cache

from turn_envs.core.files import table_beside
from turn_envs.core.lists import counted, listed
from turn_envs.core.posts import name_of
from turn_envs.tasks.mafia.events import Knowledge
from turn_envs.tasks.mafia.options import Role, Rules

TEXT = table_beside(__package__, "text.toml")


def role_in_words(role: Role, rules: Rules) -> str:
    is_unique = {"doctor": rules.doctors, "detective": rules.detectives}.get(role) == 1
    return role if role == "mafia" else f"{'the' if is_unique else 'a'} {role}"


@lru_cache(maxsize=4096)
def names(seats: tuple[int, ...]) -> str:
    return listed([name_of(seat) for seat in seats])


@lru_cache(maxsize=2048)
def briefing(knowledge: Knowledge) -> str:
    rules, seat, role, mafia = knowledge
    partners = tuple(each for each in mafia if each != seat)
    key = role if role != "mafia" else ("lone_mafia", "mafia_pair", "mafia")[min(len(partners), 2)]
    own = TEXT["roles"][key].format(partners=names(partners), the_role=role_in_words(role, rules))
    return f"{TEXT['rules']['opening'].format(name=name_of(seat))} {own}\n\n{_rules(rules)}"


@lru_cache(maxsize=64)
def _rules(rules: Rules) -> str:
    text = TEXT["rules"]
    villagers = rules.players - rules.mafia - rules.doctors - rules.detectives
    others = (rules.doctors, "doctor"), (rules.detectives, "detective"), (villagers, "villager")
    cast = listed([f"{rules.mafia} mafia", *(counted(count, role) for count, role in others if count)])
    talk = text[rules.discussion].format(rounds=counted(rules.rounds, "round"), ticks=counted(rules.rounds, "tick"))
    day = [talk if rules.rounds else text["no_talk"], text["vote"], text[f"tie_{rules.ties}"]]
    night = [text["plot" if rules.mafia > 1 else "lone_kill"]]
    night += [text["doctor"]] * bool(rules.doctors) + [text["detective"]] * bool(rules.detectives) + [text["quiet"]]
    paragraphs = [
        text["table"].format(count=rules.players, last=name_of(rules.players - 1), cast=cast, first=rules.first),
        " ".join(day),
        " ".join(night),
        f"{text['shown' if rules.reveal_roles else 'hidden']} {text['end'].format(day=rules.last_day)}",
    ]
    return "\n\n".join(paragraphs)
