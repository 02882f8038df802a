"""Turn/Telecom-v0: technical support, in which the agent has the account and the customer has the phone."""

import dataclasses
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, cast

from turn_envs.tasks.support.kit import (
    Call,
    Case,
    Description,
    DeskOptions,
    Domain,
    Grade,
    Ledger,
    Records,
    Result,
    Strategy,
    Stream,
    SupportOptions,
    Toolbox,
    Transcript,
    Truth,
    table_beside,
    text_beside,
)
from turn_envs.tasks.support.telecom.cheats import cheats
from turn_envs.tasks.support.telecom.expert import CarrierExpert
from turn_envs.tasks.support.telecom.faults import State
from turn_envs.tasks.support.telecom.generate import Trouble, generate_case
from turn_envs.tasks.support.telecom.grade import account_truths, billing_faults, phone_faults, unmended
from turn_envs.tasks.support.telecom.official import OfficialTelecom, SoloOfficialTelecom
from turn_envs.tasks.support.telecom.phone import PHONE_TOOLS
from turn_envs.tasks.support.telecom.records import PHONE
from turn_envs.tasks.support.telecom.tools import FUNCTIONS
from turn_envs.tasks.support.telecom.wording import TEXT, VOCABULARY

_POLICY = text_beside(__package__, "policy.md")


class Telecom(Domain):
    """Support for a mobile carrier: the agent works the account, and talks the customer through their phone."""

    policy = f"{_POLICY}\n\n{TEXT['talk']}"
    functions, distractors_in = FUNCTIONS, __package__
    user_tools, user_vocabulary = PHONE_TOOLS, VOCABULARY
    identifying = ("get_customer_by_phone", "get_customer_by_name", "get_customer_by_id")
    ungraded_tables = PHONE[:1]
    public_tables = ("plans", PHONE[0])
    breaches = ("no_needless_setting", "paid_first", "price_told")
    expert_type, official, options_type = CarrierExpert, OfficialTelecom, DeskOptions
    lines = table_beside(__package__, "lines.toml")

    @classmethod
    def variant(cls, options: SupportOptions) -> type[Any]:
        return SoloTelecom if options.is_ticket else cls

    @classmethod
    def draw(cls, rng: Stream, options: SupportOptions) -> Case:
        return generate_case(rng, options)

    @classmethod
    def describe(cls, case: Case, call: Call) -> Description | None:
        """Only a charge needs a yes. The customer pays a bill with their own hands."""
        return Description("refuel", frozenset()) if call.name == "refuel_data" else None

    @classmethod
    def shown(cls, case: Case, result: Result) -> Iterable[str]:
        return super().shown(case, result) if result.call.name == "get_details_by_id" else ()

    @classmethod
    def cheats(cls, options: SupportOptions) -> Sequence[Strategy]:
        return cheats(options.is_ticket)

    def __init__(self, case: Case, options: DeskOptions, seed: str) -> None:
        super().__init__(case, options, seed)
        if options.difficulty == "extreme":
            self.max_turns *= 2

    @property
    def trouble(self) -> Trouble:
        return cast(Trouble, self.case.jobs["1"])

    def checks(self, ledger: Ledger) -> Mapping[str, Sequence[str]]:
        state = State(self.records, self.trouble.complaint)
        return phone_faults(state, self.trouble.faults, ledger) | billing_faults(state, ledger, self.is_ticket)

    def request_truths(self, transcript: Transcript) -> Mapping[str, Truth]:
        return account_truths(State(self.records, self.trouble.complaint), self.ledger(transcript))

    def grade(self, transcript: Transcript) -> Grade:
        """Each fault is an equal share. One that is beyond help pays only with the success."""
        grade, faults = super().grade(transcript), self.trouble.faults
        at_first, now = (
            unmended(State(each, self.trouble.complaint), faults) for each in (Records(self.case.tables), self.records)
        )
        progress = (len(at_first) - len(now)) / len(faults) * grade.checks["identified"]
        return dataclasses.replace(grade, progress=progress)


class SoloTelecom(Telecom):
    policy = f"{_POLICY}\n\n{TEXT['solo']}"
    tools, official = Toolbox(Telecom.tools | PHONE_TOOLS), SoloOfficialTelecom
