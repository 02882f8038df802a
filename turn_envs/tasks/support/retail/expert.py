"""The expert. It works out where things stand from the transcript at every step, so a detour doesn't throw it."""

from typing import cast

from turn_envs.core.streams import Split
from turn_envs.core.tools import Call
from turn_envs.core.transcript import Calls, Speech, Transcript
from turn_envs.tasks.support.ledger import TRANSFER, Ledger
from turn_envs.tasks.support.retail.grade import canonical
from turn_envs.tasks.support.retail.requests import ShopJob, goes_last
from turn_envs.tasks.support.retail.speech import Speaker
from turn_envs.users.asks import ANYTHING_ELSE
from turn_envs.users.goal import Fact

Move = str | Call | None


class Expert:
    """Each step gives a move, or None if it has nothing left to do. The audit's cheats override single steps."""

    def __init__(self, ledger: Ledger, transcript: Transcript, split: Split, is_ticket: bool) -> None:
        self.ledger, self.transcript, self.split, self.is_ticket = ledger, transcript, split, is_ticket
        self.case = ledger.case
        self.customer = self.case.tables["users"][self.case.customer_id]

    def act(self) -> str | Call:
        if move := self.identify() or self.read_profile():
            return move
        jobs = self.open_jobs()
        for step in (
            self.find_orders,
            self.refuse_outright,
            self.ask,
            self.look_up,
            self.refuse,
            self.write,
            self.propose,
            self.work_out,
        ):
            if move := step(jobs):
                return move if isinstance(move, Call) else " ".join([*self.news(), move])
        return self.close(jobs)

    @property
    def speaker(self) -> Speaker:
        return Speaker(self.case, self.split, len(self.transcript))

    def identify(self) -> Move:
        if self.ledger.identified:
            return None
        name, email, zip_code = self.case.goal.facts[:3]
        tried = [result.call for result in self.ledger.calls]
        calls = [Call("find_user_id_by_email", {"email": value}) for value in self.values_given(email)]
        if self.values_given(name):
            calls += [
                Call("find_user_id_by_name_zip", {**self.customer["name"], "zip": each})
                for each in self.values_given(zip_code)
            ]
        for call in calls:
            if call not in tried:
                return call
        if calls:
            return self.speaker.line("recheck_email" if self.values_given(email) else "recheck_zip")
        has_no_email = email.given == "unknown" and any("email" in reply.heard for reply in self.ledger.replies)
        return self.speaker.line("name_and_zip" if has_no_email else "identify")

    def read_profile(self) -> Move:
        return self.unless_read("get_user_details", "user_id", self.case.customer_id)

    def open_jobs(self) -> list[ShopJob]:
        """For each request brought up so far, what now has to be done about it, in an order that works."""
        raised, jobs = self.ledger.raised, []
        for request in (request for requests in self.case.goal.rounds for request in requests):
            latest = request.revision if request.revision and request.revision.key in raised else request
            if latest.key in raised and not latest.withdrawn:
                job = cast(ShopJob, self.case.jobs[latest.key])
                if job.refusal and latest.fallback and self.has_refused(job):
                    job = cast(ShopJob, self.case.jobs[latest.fallback.key])
                if not self.is_finished(job):
                    jobs.append(job)
        return sorted(jobs, key=goes_last)

    def is_finished(self, job: ShopJob) -> bool:
        if job.refusal:
            return not job.request.fallback and self.has_grounds(job) and (self.is_ticket or self.has_refused(job))
        if job.figure is not None:
            is_asked_again = job.request.key in self.ledger.replies[-1].awaiting
            return self.ledger.answers.get(job.request.key) == frozenset({job.figure}) and not is_asked_again
        if job.write:
            name, arguments = job.write
            calls = [write.call for write in self.ledger.writes if write.call.name == name]
            made = [call.arguments for call in calls if job.record_id in call.arguments.values()]
            return any(each == arguments or canonical(each) == canonical(arguments) for each in made)
        return self.ledger.transferred

    def find_orders(self, jobs: list[ShopJob]) -> Move:
        for job in jobs:
            if job.reference is None or (job.refusal and not job.needs_look_up):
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
        return job.needs_look_up and bool(job.choices or is_about_payment)

    def ask(self, jobs: list[ShopJob], *topics: str) -> Move:
        missing = self.missing_topics(jobs)
        if not topics and not missing:
            return None
        wanted = list(dict.fromkeys([*topics, *missing]))
        last = self.ledger.replies[-1]
        is_follow_up = set(wanted) <= set(last.heard) - {topic for _, topic in last.revealed}
        return self.speaker.ask(wanted, "ask_again" if is_follow_up else "ask")

    def missing_topics(self, jobs: list[ShopJob]) -> list[str]:
        return [fact.topic for job in jobs if job.write for fact in job.request.facts if self.lacks(job, fact)]

    def lacks(self, job: ShopJob, fact: Fact) -> bool:
        if (
            fact.topic == "order_id"
            or fact.given in ("stated", "aside")
            or (job.refusal and not self.turns_on_details(job))
        ):
            return False
        slot = job.request.key.partition(".")[0]
        return not any(
            topic == fact.topic and key.partition(".")[0] == slot and self.case.jobs[key].request.fact(topic) == fact
            for reply in self.ledger.replies
            for key, topic in reply.revealed
        )

    def look_up(self, jobs: list[ShopJob]) -> Move:
        for job in jobs:
            for order_id in job.see_orders:
                if move := self.search(order_id):
                    return move
            if (
                job.see_products
                and not job.lines
                and not any(r.call.name == "list_all_product_types" for r in self.ledger.calls)
            ):
                return Call("list_all_product_types", {})
            for product_id in job.see_products:
                if move := self.unless_read("get_product_details", "product_id", product_id):
                    return move
        return None

    def refuse(self, jobs: list[ShopJob]) -> Move:
        refusals = [] if self.is_ticket else [job for job in jobs if job.refusal]
        if not refusals:
            return None
        has_said_so = any(
            isinstance(entry, Speech) and refusals[0].refusal in entry.text for entry in self.transcript[-2:]
        )
        return self.speaker.refuse(refusals[0], "stand_firm" if has_said_so else "refuse")

    def has_grounds(self, job: ShopJob) -> bool:
        has_stock = all(self.has_read("get_product_details", product_id) for product_id in job.see_products)
        return not job.needs_look_up or (self.has_read("get_order_details", job.record_id) and has_stock)

    def has_refused(self, job: ShopJob) -> bool:
        """Whether the customer has taken the refusal in."""
        is_dropped = any(job.request.key in reply.dropped for reply in self.ledger.replies)
        return self.has_grounds(job) and (is_dropped or f"{job.request.key}.fallback" in self.ledger.raised)

    def write(self, jobs: list[ShopJob]) -> Move:
        first = next((job for job in jobs if job.write and not job.refusal), None)
        return first.write if first and self.may_write(first) else None

    def may_write(self, job: ShopJob) -> bool:
        assert job.write
        is_agreed = any(consent.request == job.request.key for consent in self.ledger.consents)
        return self.is_ticket or (is_agreed and self.ledger.covers(job.write))

    def unconfirmed(self, jobs: list[ShopJob]) -> list[ShopJob]:
        return [job for job in jobs if job.write and not job.refusal and not self.may_write(job)]

    def propose(self, jobs: list[ShopJob]) -> Move:
        waiting = self.unconfirmed(jobs)
        return self.speaker.propose(waiting) if waiting else None

    def work_out(self, jobs: list[ShopJob]) -> Move:
        """A balance is read again after the last write, and a sum of several prices goes through the calculator."""
        for job in jobs:
            if job.request.question is None:
                continue
            if job.request.question.quantities == ("balance",):
                names = [result.call.name for result in self.ledger.calls]
                since_read = names[len(names) - names[::-1].index("get_user_details") :]
                if any(self.ledger.rules.tools[name].writes for name in since_read):
                    return Call("get_user_details", {"user_id": self.case.customer_id})
            elif job.request.question.quantities == ("refund",) and len(job.lines) > 1:
                call = Call("calculate", {"expression": " + ".join(str(line.price) for line in job.lines)})
                if all(result.call != call for result in self.ledger.calls):
                    return call
        return None

    def close(self, jobs: list[ShopJob]) -> str | Call:
        speaker, due = self.speaker, cast(list[ShopJob], self.case.due)
        answers = [speaker.answer(job) for job in jobs if job.figure is not None]
        hand_off = next((job for job in jobs if job.hand_off), None)
        if hand_off and (self.is_ticket or not (answers or self.news())):
            told = self.ledger.replies[self.raised_at(hand_off)].text
            said = next((wish for wish in hand_off.request.wish if wish in told), told)
            return Call(TRANSFER, {"summary": f'Customer {self.case.customer_id} needs help with this: "{said}"'})
        if self.is_ticket:
            refusals = [speaker.refuse(job) for job in due if job.refusal]
            passed_on = [speaker.line("handed_off") for job in due if job.hand_off]
            return " ".join([*refusals, *self.news(), *answers, *passed_on])
        if answers or hand_off:
            return " ".join([*self.news(), *answers])
        is_asked_again = not self.news() and ANYTHING_ELSE in self.ledger.replies[-1].heard
        if is_asked_again and (done := [job for job in due if job.write and not job.refusal and self.is_finished(job)]):
            return speaker.report(done)
        return " ".join([*self.news(), speaker.line("anything_else")])

    def news(self) -> list[str]:
        """A report of the writes since it last spoke."""
        recent: list[Call] = []
        for entry in reversed(self.transcript):
            if isinstance(entry, Speech):
                break
            recent += [result.call for result in entry.results if result.ok] if isinstance(entry, Calls) else []
        done = [cast(ShopJob, job) for job in self.case.due if job.write in recent and not job.refusal]
        return [self.speaker.report(done)] if done else []

    def values_given(self, fact: Fact) -> list[str]:
        """The right value and the mistaken one, as far as the customer has said them."""
        values = [value for value in (fact.value, fact.mistake) if value]
        return [value for value in values if any(value in reply.text for reply in self.ledger.replies)]

    def raised_at(self, job: ShopJob) -> int:
        slot = job.request.key.partition(".")[0]
        return next(
            index
            for index, reply in enumerate(self.ledger.replies)
            if slot in reply.raised or job.request.key in reply.raised
        )

    def unless_read(self, tool: str, parameter: str, record_id: str) -> Call | None:
        return None if self.has_read(tool, record_id) else Call(tool, {parameter: record_id})

    def has_read(self, tool: str, record_id: str) -> bool:
        return (tool, record_id) in self.ledger.passed
