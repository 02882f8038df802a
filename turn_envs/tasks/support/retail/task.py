"""Turn/Retail-v0: support for an online shop."""

from collections.abc import Sequence
from functools import partial

from turn_envs.core.files import text_beside
from turn_envs.core.streams import Stream
from turn_envs.core.task import Strategy
from turn_envs.core.tools import Call
from turn_envs.tasks.support.case import Case
from turn_envs.tasks.support.domain import Domain
from turn_envs.tasks.support.ledger import Description
from turn_envs.tasks.support.options import SupportOptions
from turn_envs.tasks.support.outside import OfficialTask
from turn_envs.tasks.support.outside_files import Layout, checked
from turn_envs.tasks.support.retail.cheats import cheats
from turn_envs.tasks.support.retail.expert import ShopExpert
from turn_envs.tasks.support.retail.generate import generate_case
from turn_envs.tasks.support.retail.grade import canonical, describe
from turn_envs.tasks.support.retail.records import Database
from turn_envs.tasks.support.retail.tools import FUNCTIONS


class OfficialRetail(OfficialTask):
    functions, distractors_in, layout = FUNCTIONS, __package__, Layout(partial(checked, Database))


class Retail(Domain):
    """Support for an online shop: cancellations, returns, exchanges and changes, under a policy."""

    policy = text_beside(__package__, "policy.md")
    functions, distractors_in = FUNCTIONS, __package__
    identifying = ("find_user_id_by_email", "find_user_id_by_name_zip")
    public_tables = ("products",)
    expert_type, official = ShopExpert, OfficialRetail
    canonical = staticmethod(canonical)

    @classmethod
    def draw(cls, rng: Stream, options: SupportOptions) -> Case:
        return generate_case(rng, options.drawn_split, options.difficulty)

    @classmethod
    def describe(cls, case: Case, call: Call) -> Description:
        return describe(case, call)

    @classmethod
    def cheats(cls, options: SupportOptions) -> Sequence[Strategy]:
        return cheats(options.is_ticket)

    def content(self) -> object:
        """The shelves are stocked only when they are read."""
        wishes = [job.request.wish[0] for job in self.case.jobs.values()]
        return self.case.tables["users"], self.case.tables["orders"], wishes, self.case.solution
