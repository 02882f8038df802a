"""What the expert does in the shop alone: identifying, finding orders, and looking up variants."""

from collections.abc import Callable, Sequence

from turn_envs.core.records import Record
from turn_envs.core.tools import Call
from turn_envs.tasks.support.expert import Expert, Jobs, Move
from turn_envs.tasks.support.retail.requests import ShopJob
from turn_envs.tasks.support.retail.speech import ShopSpeaker
from turn_envs.users.goal import Fact


class ShopExpert(Expert):
    speaker_type = ShopSpeaker

    @property
    def customer(self) -> Record:
        return self.case.tables["users"][self.case.customer_id]

    def steps(self) -> Sequence[Callable[[Jobs], Move]]:
        return self.find_orders, self.refuse_outright, *super().steps(), self.work_out

    def showing(self, write: Call) -> Call:
        if "order_id" in write.arguments:
            return Call("get_order_details", {"order_id": write.arguments["order_id"]})
        return Call("get_user_details", {"user_id": self.case.customer_id})

    def identify(self) -> Move:
        if self.ledger.identified:
            return None
        name, email, zip_code = self.case.goal.facts[:3]
        calls = [Call("find_user_id_by_email", {"email": value}) for value in self.values_given(email)]
        if self.values_given(name):
            calls += [
                Call("find_user_id_by_name_zip", {**self.customer["name"], "zip": each})
                for each in self.values_given(zip_code)
            ]
        for call in calls:
            if not self.has_made(call):
                return call
        if calls:
            return self.speaker.line("recheck_email" if self.values_given(email) else "recheck_zip")
        has_no_email = email.given == "unknown" and any("email" in reply.heard for reply in self.ledger.replies)
        return self.speaker.line("name_and_zip" if has_no_email else "identify")

    def read_profile(self) -> Move:
        return self.unless_read("get_user_details", "user_id", self.case.customer_id)

    def find_orders(self, jobs: list[ShopJob]) -> Move:
        for job in jobs:
            if job.reference is None or (job.refusal and not job.grounds):
                continue
            if self.has_read("get_order_details", job.record_id) and "similar_items" not in self.case.tags:
                continue
            fact = job.reference.fact
            given = self.values_given(fact) if fact.given != "unknown" else []
            times_asked = sum("order_id" in reply.heard for reply in self.ledger.replies[self.raised_at(job) + 1 :])
            move: Move
            if job.record_id in given:
                move = self.unless_read("get_order_details", "order_id", job.record_id)
            elif job.is_nameless or (not self.is_ticket and not times_asked and self.prefers_asking(job, jobs)):
                move = self.speaker.line("recheck_order", id=given[0]) if given else self.ask(jobs, "order_id")
            else:
                move = self.search(job.record_id, everywhere="similar_items" in self.case.tags)
            if move:
                return move
        return None

    def prefers_asking(self, job: ShopJob, jobs: list[ShopJob]) -> bool:
        """Searching the profile works too, so it asks only if it has other questions anyway."""
        return not self.has_read("get_order_details", job.record_id) and bool(self.missing_topics(jobs))

    def search(self, order_id: str, *, everywhere: bool = False) -> Move:
        """Read the profile's orders in turn, as far as the one that is wanted."""
        if self.has_read("get_order_details", order_id) and not everywhere:
            return None
        unread = (self.unless_read("get_order_details", "order_id", each) for each in self.customer["orders"])
        return next(filter(None, unread), None)

    def refuse_outright(self, jobs: list[ShopJob]) -> Move:
        """What an order's status or the policy alone rules out needs no more questions."""
        return self.refuse([job for job in jobs if job.refusal and not self.turns_on_details(job)])

    def turns_on_details(self, job: ShopJob) -> bool:
        fallback = job.request.fallback
        is_about_payment = fallback and fallback.action == job.request.action != "address"
        return bool(job.grounds) and bool(job.choices or is_about_payment)

    def missing_topics(self, jobs: list[ShopJob]) -> list[str]:
        return [fact.topic for job in jobs if job.write for fact in job.request.facts if self.lacks(job, fact)]

    def lacks(self, job: ShopJob, fact: Fact) -> bool:
        is_needless = fact.topic == "order_id" or (job.refusal and not self.turns_on_details(job))
        return not is_needless and super().lacks(job, fact)

    def look_up(self, jobs: list[ShopJob]) -> Move:
        for job in jobs:
            for order_id in job.see_orders:
                if move := self.search(order_id):
                    return move
            if (
                job.see_products
                and not job.lines
                and not any(r.name == "list_all_product_types" for r in self.ledger.calls)
            ):
                return Call("list_all_product_types", {})
            for product_id in job.see_products:
                if move := self.unless_read("get_product_details", "product_id", product_id):
                    return move
        return None

    def has_grounds(self, job: ShopJob) -> bool:
        has_stock = all(self.has_read("get_product_details", product_id) for product_id in job.see_products)
        return not job.grounds or (self.has_read("get_order_details", job.record_id) and has_stock)

    def work_out(self, jobs: list[ShopJob]) -> Move:
        """A balance is read again after the last write, and a sum of several prices goes through the calculator."""
        for job in jobs:
            if job.request.question is None:
                continue
            if job.request.question.quantities == ("balance",):
                names = [call.name for call in self.ledger.calls]
                since_read = names[len(names) - names[::-1].index("get_user_details") :]
                if any(self.task.tools[name].writes for name in since_read):
                    return Call("get_user_details", {"user_id": self.case.customer_id})
            elif job.request.question.quantities == ("refund",) and len(job.lines) > 1:
                call = Call("calculate", {"expression": " + ".join(str(line.price) for line in job.lines)})
                if not self.has_made(call):
                    return call
        return None

    def unless_read(self, tool: str, parameter: str, record_id: str) -> Call | None:
        return None if self.has_read(tool, record_id) else Call(tool, {parameter: record_id})

    def has_read(self, tool: str, record_id: str) -> bool:
        return (tool, record_id) in self.ledger.passed
