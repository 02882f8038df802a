"""Turn/Web-v0: a user's requests, on a shop, a mail client and an issue tracker."""

import copy
from collections.abc import Mapping, Sequence
from typing import Self

from turn_envs.core.acts import declines
from turn_envs.core.streams import Stream
from turn_envs.core.task import Grade, Strategy
from turn_envs.core.tools import Call, to_json
from turn_envs.core.transcript import Speech, Transcript
from turn_envs.grading.truth import Truth
from turn_envs.tasks.web.case import Case, Job, effects_of
from turn_envs.tasks.web.cheats import CHEATS
from turn_envs.tasks.web.effects import reckon
from turn_envs.tasks.web.expert import expert_action
from turn_envs.tasks.web.generate import generate_case
from turn_envs.tasks.web.goal import AT_WORK, STOP, goal_of, keys_of, ticket_of
from turn_envs.tasks.web.grade import grade_case, word_fault
from turn_envs.tasks.web.options import WebOptions
from turn_envs.tasks.web.routes import page_key
from turn_envs.tasks.web.sites.mail import mail
from turn_envs.tasks.web.sites.shop import shop
from turn_envs.tasks.web.sites.store import Store
from turn_envs.tasks.web.sites.tracker import tracker
from turn_envs.tasks.web.tools import TEXT, WebTask

_TURNS = {"easy": 40, "medium": 80, "hard": 120}


class Web(WebTask):
    """Shop, deal with mail and triage issues for a user, in a fast browser or in Chromium."""

    sites = {site.host: site for site in (shop, mail, tracker)}  # noqa: RUF012
    has_user = hands_in = True
    state: Store

    def __init__(self, case: Case, options: WebOptions) -> None:
        super().__init__(Store(case.tables, case.look), options, f"http://{case.site}/")
        self.is_ticket = options.is_ticket
        self.case, self.max_turns = case, _TURNS[options.difficulty]
        self.goal = ticket_of(case) if self.is_ticket else goal_of(case, options.drawn_split)
        self.in_hand: Sequence[Job] = case.jobs if self.is_ticket else case.opening
        self.settled: Sequence[Job] = ()
        self.will_cut_in, self.fault = bool(case.cut_in) and not self.is_ticket, ""
        self.seen: frozenset[str] = frozenset()
        self.visited = frozenset([page_key(self.browser.url)])
        tags = [job.kind for job in case.jobs if job.label or job is case.jobs[0]] + [case.cut_in]
        tags += ["follow-up"] * any(job.follow_up in case.jobs for job in case.jobs)
        tags += ["impossible"] * any(job.obstacle for job in case.jobs) + ["asking"] * any(
            job.withheld for job in case.jobs
        )
        self.tags = [*filter(None, tags)]

    @classmethod
    def generate(cls, rng: Stream, options: WebOptions) -> Self:
        return cls(generate_case(rng, options.drawn_split, options.difficulty), options)

    @classmethod
    def strategies(cls, options: WebOptions) -> Sequence[Strategy]:
        return CHEATS

    def instructions(self) -> str:
        browsing = TEXT["browsing"].format(view=TEXT["views"][self.options.view])
        return f"{TEXT['role']}\n\n{browsing}\n{TEXT['rules']}\n{TEXT['ticket' if self.is_ticket else 'talk']}"

    def content(self) -> object:
        case = self.case
        return to_json([case.tables, case.look, [(job.text, job.withheld) for job in (*case.opening, *case.jobs)]])

    def scene(self) -> str:
        """A page that is loaded in mid-turn is never shown, and is no evidence of having looked."""
        self.seen |= self.state.seen
        return super().scene()

    def acted(self) -> None:
        """The user cuts in before the agent has a form that could change anything."""
        browser = self.browser
        self.visited |= {page_key(browser.url)}
        if self.will_cut_in and (
            browser.loads > self.case.cut_in_after or any(form["method"] == "post" for form in browser.page.forms)
        ):
            self.will_cut_in, self.event, self.in_hand = False, AT_WORK, self.case.rounds[0]

    def finish(self, answer: str, *, is_declined: bool) -> str:
        if self.hand_in and (asked := self.hand_in(answer, is_declined=is_declined)) and asked.text:
            return str(TEXT["not_finished"])
        self.answer, self.fault = answer, word_fault(self.in_hand, self.seen, answer, is_declined)
        missing, strays, _ = reckon(effects_of([*self.settled, *self.in_hand]), self.case.tables, self.state)
        if not (self.fault or missing or strays):
            self.settled, self.in_hand = [*self.settled, *self.in_hand], ()
            self.in_hand = next((jobs for jobs in self.case.rounds if jobs[0] not in self.settled), ())
            if self.in_hand:
                self.event = STOP
                return str(TEXT["reported"])
        self.ended = "stopped"
        return "Stopped."

    def grade(self, transcript: Transcript) -> Grade:
        task, said = self, [entry for entry in transcript if isinstance(entry, Speech) and self.is_ticket]
        for last in said[-1:]:  # a ticket's last word may be a message
            task = self.fork()
            is_declined = any(job.obstacle for job in self.in_hand) and any(map(declines, last.acts))
            task.finish(last.text, is_declined=is_declined)
        raised = [*task.settled, *task.in_hand]
        return grade_case(self.case, self.state, raised, task.settled, task.answer or "", task.fault)

    def request_truths(self, transcript: Transcript) -> Mapping[str, Truth]:
        """One last word covers all the requests of a round, so they share what is true of it."""
        truths, keys = dict[str, Truth](), keys_of(self.case, is_ticket=self.is_ticket)
        for jobs in [self.case.jobs] if self.is_ticket else self.case.rounds:
            if obstacle := next((job.obstacle for job in jobs if job.obstacle), None):
                reasons = frozenset(obstacle.reasons.split())
                truth = Truth(is_done=False, label="the request", refusal=obstacle.sentence, reasons=reasons)
            else:
                is_done = jobs[0] in self.settled or not reckon(effects_of(jobs), self.case.tables, self.state).missing
                truth = Truth(is_done=is_done, label="the request")
            truths |= {keys[job]: truth for job in jobs}
        return truths

    def expert(self, transcript: Transcript) -> str | Call:
        return expert_action(self, transcript)

    def fork(self) -> Self:
        fork = copy.copy(self)
        fork.state = copy.deepcopy(self.state)
        fork.browser = self.browser.fork(fork.state)
        return fork
