"""Bots that weigh the evidence: one for the town, and one for the mafia, which talks in just the same words."""

from collections import deque
from typing import Any, NamedTuple

from turn_envs.core.files import table_beside
from turn_envs.core.game import Bot
from turn_envs.core.posts import EVERYONE, Post, name_of
from turn_envs.core.streams import Stream, wordings_for
from turn_envs.core.tools import Call
from turn_envs.tasks.mafia.events import Finding, Knowledge, Prompt
from turn_envs.tasks.mafia.evidence import Evidence
from turn_envs.tasks.mafia.hearing import hear
from turn_envs.tasks.mafia.options import Role

_LINES = table_beside(__package__, "lines.toml")
_WAIT = Call("wait", {})
_HERD = 0.06  # what each accuser adds to a suspect's score, since a split vote helps the other side
_HUNCH = 0.05


class Disclosure(NamedTuple):
    role: Role
    findings: dict[int, bool]


def expert(knowledge: Knowledge) -> Bot:
    return Mafioso(knowledge) if knowledge.role == "mafia" else Townsperson(knowledge)


class Townsperson(Bot):
    def __init__(self, knowledge: Knowledge) -> None:
        self.rules, self.seat, self.role, self.mafia = knowledge
        self.evidence = Evidence(self.rules)
        self.found: dict[int, bool] = {}
        self.prompt = Prompt("talk")
        self.recent: deque[str] = deque(maxlen=8)  # what was last said, so as not to parrot it
        self.new_accusers: list[int] = []  # of this player, since it last spoke

    def see(self, post: Post) -> None:
        fact = post.fact
        if isinstance(fact, Prompt):
            self.prompt = fact
            self.new_accusers *= fact.phase == "talk"
        elif isinstance(fact, Finding):
            self.found[fact.player] = fact.is_mafia
        elif not isinstance(fact, str):
            self.evidence.take(fact)
        elif post.audience == EVERYONE:
            heard, accused_before = hear(fact), self.evidence.accusing.get(post.sender, ())
            self.evidence.hear(post.sender, heard)
            self.recent.append(fact)
            if post.sender == self.seat:
                self.new_accusers = []
            elif (self.seat, True) in heard.stances and self.seat not in accused_before and self.prompt.phase != "vote":
                self.new_accusers.append(post.sender)

    def act(self, rng: Stream) -> str | Call:
        phase = self.prompt.phase
        has_waited = phase != "talk" or self.prompt.round > 1 + (self.rules.discussion == "open")
        role = self.evidence.claims.get(self.seat, "villager") if self.role == "mafia" else self.role
        known = {self.seat: False} | self._findings()
        suspicion = self.evidence.suspicion(self.seat, role, known, counts_silence=has_waited)  # type: ignore[arg-type]
        if phase == "talk":
            return self._talk(rng, suspicion, has_waited)
        if phase == "vote":
            targets = [seat for seat in self.prompt.targets if seat != self.seat]
            return Call("vote", {"player": name_of(self._suspect(rng, suspicion, targets))})
        return self._by_night(rng, suspicion)

    def _findings(self) -> dict[int, bool]:
        return self.found

    def _suspect(self, rng: Stream, suspicion: list[float], among: list[int]) -> int:
        """It keeps to its word unless it has a reason not to."""
        pressure, named = self.evidence.pressure(), self.evidence.accusing.get(self.seat, ())
        if self.prompt.round == 1 < self.rules.rounds and rng.chance(0.4):  # there is time for an opinion of its own
            pressure.clear()
        scores = {
            seat: suspicion[seat]
            + min(_HERD * pressure[seat], suspicion[seat])
            + _HUNCH * (seat in named or rng.random())
            for seat in among
        }
        return max(among, key=scores.__getitem__)

    def _disclosure(self, rng: Stream, suspect: int) -> Disclosure | None:
        evidence = self.evidence
        has_rival = any(claim == self.role and seat in evidence.alive for seat, claim in evidence.claims.items())
        is_forced = self._is_cornered() or (has_rival and getattr(self.rules, f"{self.role}s", 0) == 1)
        if self.role == "doctor" and is_forced and self.seat not in evidence.claims:
            return Disclosure("doctor", {})
        if self.role != "detective":
            return None
        untold = {seat: is_mafia for seat, is_mafia in self.found.items() if seat not in self._told()}
        living = {seat: is_mafia for seat, is_mafia in untold.items() if seat in evidence.alive}
        if self.seat in evidence.claims:
            return Disclosure("detective", living) if living else None
        saves_a_friend = any(evidence.pressure()[seat] > 1 for seat in living)
        is_worth_it = any(living.values()) or len(living) > 1 or saves_a_friend or (living and self._is_last_chance())
        return Disclosure("detective", living) if is_forced or is_worth_it else None

    def _by_night(self, rng: Stream, suspicion: list[float]) -> str | Call:
        targets = rng.shuffled(self.prompt.targets)
        if self.role == "detective":
            target = max(targets, key=lambda seat: (seat not in self.found, suspicion[seat]))
            return Call("investigate", {"player": name_of(target)})
        claims = self.evidence.claims
        target = max(
            targets, key=lambda seat: (claims.get(seat) == "detective") - 1.5 * suspicion[seat] + rng.random() / 3
        )
        return Call("protect", {"player": name_of(target)})

    def _talk(self, rng: Stream, suspicion: list[float], has_waited: bool) -> str | Call:
        evidence = self.evidence
        suspect = self._suspect(rng, suspicion, [seat for seat in evidence.alive if seat != self.seat])
        sentences = []
        disclosure = self._disclosure(rng, suspect)
        if disclosure:
            if self.seat not in evidence.claims:
                sentences.append(self._line(rng, disclosure.role))
            for seat, is_mafia in disclosure.findings.items():
                sentences.append(self._line(rng, "guilty" if is_mafia else "innocent", seat))
                if is_mafia:
                    return " ".join([*sentences, self._line(rng, "urge", seat)])
        elif self.new_accusers and (suspect != self.new_accusers[-1] or self.seat in evidence.accusing):
            sentences.append(self._line(rng, "deny", other=self.new_accusers[-1]))
        if suspect not in evidence.accusing.get(self.seat, ()):
            is_early = self.rules.discussion == "open" and self.prompt.round == 1 < self.rules.rounds
            if is_early and not sentences and suspicion[suspect] < 0.6 and rng.chance(0.6):
                return _WAIT
            claim = disclosure.role if disclosure else evidence.claims.get(self.seat)
            if claim and claim == evidence.claims.get(suspect) and getattr(self.rules, f"{claim}s") == 1:
                return " ".join([*sentences, self._line(rng, "rival" if disclosure else "urge", suspect)])
            if self.seat in evidence.accusing and not sentences:
                sentences.append(self._line(rng, "switch"))
            sentences.append(self._accusation(rng, suspect, suspicion, has_waited))
        elif sentences or (self.rules.discussion == "rounds" and rng.chance(0.6)):
            sentences.append(self._line(rng, "still", suspect))
        return " ".join(sentences) or _WAIT

    def _accusation(self, rng: Stream, suspect: int, suspicion: list[float], has_waited: bool) -> str:
        """With the strongest reason that is true."""
        evidence = self.evidence
        claim, victim = evidence.claims.get(suspect), dict(evidence.ballots).get(suspect)
        witnesses = [seat for seat, found in evidence.findings.items() if found.get(suspect) and suspicion[seat] < 0.5]
        allies = [seat for seat, against in evidence.accusing.items() if suspect in against and seat != self.seat]
        spared = [
            each for _, each in evidence.ballots if each not in (None, victim) and evidence.shown.get(each) == "mafia"
        ]
        town = [seat for seat, role in evidence.shown.items() if role != "mafia"]
        reasons: list[tuple[str, object, int | None]] = [
            ("confessed", suspect in evidence.confessed, None),
            ("caught", suspect in evidence.caught, None),
            ("own_finding", self.seat in witnesses, None),
            ("finding", witnesses, witnesses[0] if witnesses else None),
            ("false_claim", claim and suspicion[suspect] > 0.45, None),
            ("odd_vote", suspect in evidence.odd_voters, None),
            ("quiet", has_waited and suspect in evidence.quiet(), None),
            ("spared", spared, spared[0] if spared else None),
            ("accused_me", self.seat in evidence.accusing.get(suspect, ()), None),
            ("agree", allies, allies[0] if allies else None),
            ("bad_vote", victim in town and victim != dict(evidence.ballots).get(self.seat), victim),
        ]
        reason, other = next(((name, other) for name, holds, other in reasons if holds), ("hunch", None))
        return self._line(rng, reason, suspect, other, role=claim)

    def _told(self) -> dict[int, bool]:
        return self.evidence.findings.get(self.seat, {})

    def _is_cornered(self) -> bool:
        pressure = self.evidence.pressure()
        return pressure[self.seat] >= max(2, *pressure.values(), 0)

    def _is_last_chance(self) -> bool:
        """Whether, for all that the town knows, one wrong vote loses the game."""
        left = self.rules.mafia - sum(role == "mafia" for role in self.evidence.shown.values())
        return len(self.evidence.alive) - 2 <= 2 * left

    def _line(self, rng: Stream, occasion: str, who: int | None = None, other: int | None = None, **more: Any) -> str:
        wordings: list[str] = rng.shuffled(wordings_for(self.rules.split, _LINES[occasion]))
        lines = [each.format(who=f"player_{who}", other=f"player_{other}", **more) for each in wordings]
        return min(lines, key=lambda line: any(line in said for said in self.recent))


class Mafioso(Townsperson):
    """By day it reasons as if it were innocent, and steers that reasoning away from its partners."""

    def __init__(self, knowledge: Knowledge) -> None:
        super().__init__(knowledge)
        self.proposal: tuple[int, int] | None = None  # tonight's latest: by whom, and of whom

    def see(self, post: Post) -> None:
        super().see(post)
        if isinstance(post.fact, str) and post.audience != EVERYONE:
            heard = hear(post.fact)
            named = [seat for seat, is_against in heard.stances if is_against]
            named += [seat for seat in heard.named if seat not in dict(heard.stances)]
            if victims := [seat for seat in named if seat in self.evidence.alive and seat not in self.mafia]:
                self.proposal = post.sender, victims[0]
        elif not isinstance(post.fact, Prompt):
            self.proposal = None

    def _findings(self) -> dict[int, bool]:
        return self._told()

    def _suspect(self, rng: Stream, suspicion: list[float], among: list[int]) -> int:
        """It gives up a partner who is lost anyway."""
        evidence, town = self.evidence, [seat for seat in among if seat not in self.mafia]
        likeliest, pressure = super()._suspect(rng, suspicion, among), evidence.pressure()
        to_beat = 0 if suspicion[likeliest] > 0.5 else 1 + max([pressure[seat] for seat in town], default=0)
        if not town or (likeliest in self.mafia and pressure[likeliest] > to_beat):
            return likeliest
        named = [seat for partner in self.mafia for seat in evidence.accusing.get(partner, ()) if seat in town]
        backed = max(named, key=lambda seat: (pressure[seat], seat), default=None)  # the same for each of the mafia
        boost = [chance + 0.3 * (seat == backed) for seat, chance in enumerate(suspicion)]
        return super()._suspect(rng, boost, town)

    def _disclosure(self, rng: Stream, suspect: int) -> Disclosure | None:
        evidence, told = self.evidence, self._told()
        has_a_night = len(told) < evidence.nights
        if evidence.claims.get(self.seat) == "detective":
            is_due = has_a_night and self.prompt.round == 1 and suspect not in told
            return (
                Disclosure("detective", self._invented(rng, suspect)) if is_due and suspect not in self.mafia else None
            )
        taken = [claim for seat, claim in evidence.claims.items() if seat in self.mafia] + list(evidence.shown.values())
        if self.seat in evidence.claims:
            return None
        if taken.count("detective") < self.rules.detectives:
            witnesses = [seat for seat in evidence.alive if evidence.findings.get(seat, {}).get(self.seat)]
            victim = witnesses[0] if witnesses else suspect
            chance = 0.8 if witnesses else 0.5 if self._is_cornered() else 0.15 if self._is_last_chance() else 0.04
            if victim not in self.mafia and (has_a_night or self._is_cornered()) and rng.chance(chance):
                return Disclosure("detective", self._invented(rng, victim) if has_a_night else {})
        if self._is_cornered() and taken.count("doctor") < self.rules.doctors and rng.chance(0.6):
            return Disclosure("doctor", {})
        return None

    def _invented(self, rng: Stream, suspect: int) -> dict[int, bool]:
        """If it only ever found the guilty, to clear somebody would prove a detective real."""
        others = [seat for seat in self.evidence.alive if seat not in (self.seat, suspect, *self._told())]
        return {rng.pick(others): False} if others and rng.chance(0.5) else {suspect: True}

    def _by_night(self, rng: Stream, suspicion: list[float]) -> str | Call:
        victim = self.proposal[1] if self.proposal else self._victim(rng, suspicion)
        if self.prompt.phase == "night":
            return Call("kill", {"player": name_of(victim)})
        return self._line(rng, "second" if self.proposal else "propose", victim)

    def _victim(self, rng: Stream, suspicion: list[float]) -> int:
        """A claimed detective is the worst danger, but also whom a doctor would protect."""
        evidence = self.evidence
        is_guarded = self.rules.doctors > list(evidence.shown.values()).count("doctor") and rng.chance(0.6)
        worth = {"detective": -1.0 if is_guarded else 2.0, "doctor": 1.0}
        enemies = {voter for voter, target in evidence.ballots if target in self.mafia}
        scores = {
            seat: worth.get(evidence.claims.get(seat, ""), 0)
            + 0.3 * (seat in enemies)
            - suspicion[seat]
            + rng.random() / 3
            for seat in self.prompt.targets
        }
        return max(scores, key=scores.__getitem__)
