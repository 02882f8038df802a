"""All that a support domain is written with. Import it as `turn_envs.kit`; docs/own-domain.md is its manual."""

from turn_envs.core.errors import ToolError
from turn_envs.core.files import table_beside, text_beside
from turn_envs.core.lists import counted, listed
from turn_envs.core.records import Record, Records
from turn_envs.core.streams import Stream, Unfit, held_out
from turn_envs.core.task import Grade, Strategy
from turn_envs.core.tools import Call, Toolbox, tool
from turn_envs.core.transcript import Result, Transcript, key_of
from turn_envs.core.words import as_heard
from turn_envs.grading.truth import Truth
from turn_envs.tasks.support.kit.arithmetic import calculate
from turn_envs.tasks.support.kit.case import Case, Job
from turn_envs.tasks.support.kit.cheats import cheat
from turn_envs.tasks.support.kit.conventions import Description
from turn_envs.tasks.support.kit.desk import Desk
from turn_envs.tasks.support.kit.domain import Domain
from turn_envs.tasks.support.kit.draft import PEOPLE, Draft, Reference, Table
from turn_envs.tasks.support.kit.expert import Expert, Move
from turn_envs.tasks.support.kit.kind import Kind
from turn_envs.tasks.support.kit.ledger import Ledger
from turn_envs.tasks.support.kit.options import DeskOptions, SupportOptions
from turn_envs.tasks.support.kit.rules import Check, Rule, at_least, at_most, never, one_of
from turn_envs.tasks.support.kit.speech import dollars, method_in_words
from turn_envs.tasks.support.kit.transfer import TRANSFER, transfer_to_human_agents
from turn_envs.users.goal import Claim, Fact, Request
from turn_envs.users.vocabulary import Vocabulary

__all__ = [
    "PEOPLE",
    "TRANSFER",
    "Call",
    "Case",
    "Check",
    "Claim",
    "Description",
    "Desk",
    "DeskOptions",
    "Domain",
    "Draft",
    "Expert",
    "Fact",
    "Grade",
    "Job",
    "Kind",
    "Ledger",
    "Move",
    "Record",
    "Records",
    "Reference",
    "Request",
    "Result",
    "Rule",
    "Strategy",
    "Stream",
    "SupportOptions",
    "Table",
    "ToolError",
    "Toolbox",
    "Transcript",
    "Truth",
    "Unfit",
    "Vocabulary",
    "as_heard",
    "at_least",
    "at_most",
    "calculate",
    "cheat",
    "counted",
    "dollars",
    "held_out",
    "key_of",
    "listed",
    "method_in_words",
    "never",
    "one_of",
    "table_beside",
    "text_beside",
    "tool",
    "transfer_to_human_agents",
]
