"""Decide: which facts to give, whether to agree, when to leave. It sees the goal and the dialogue, nothing else.

Two rules keep a mishearing from costing the episode: the user never leaves in a turn that gives the agent something to
act on, and a yes says which requests it is for whenever others are open.
"""

from turn_envs.core.transcript import Consent
from turn_envs.users.asks import ANYTHING_ELSE, CONFIRMATION, HOW_CAN_I_HELP, NOTHING
from turn_envs.users.answers import answer_to
from turn_envs.users.goal import Fact, Request
from turn_envs.users.listen import Hearing
from turn_envs.users.outcomes import completed, refused
from turn_envs.users.plan import Memory, Move, Plan
from turn_envs.users.proposals import Match, Proposal
from turn_envs.users.threads import Thread

_MAX_OBJECTIONS = 3  # to one request, so that proposing every option in turn gets nowhere
_CATCH_ALL = 5  # topics about requests, in one message
_IDLE_BEFORE_GIVING_WAY = 2


def decide_opening(memory: Memory) -> Plan:
    plan = Plan(memory)
    plan.add("greeting")
    plan.bring_up_round()
    for fact in memory.goal.facts:
        if fact.given == "offered":
            plan.give(fact, unasked=True)
    _note_questions(plan)
    return plan


def decide(memory: Memory, hearing: Hearing) -> Plan:
    plan = _Turn(memory, hearing).play()
    memory.turn += 1
    memory.idle = 0 if plan.made_progress else memory.idle + 1
    if not plan.end and (
        memory.idle >= memory.goal.patience or any(thread.objections >= _MAX_OBJECTIONS for thread in memory.threads)
    ):
        plan = Plan(memory)
        plan.add("out_of_patience")
        plan.end = "out_of_patience"
    _note_questions(plan)
    return plan


def _note_questions(plan: Plan) -> None:
    asked = [request for move in plan.moves if move.kind in ("wish", "one_figure") for request in move.requests]
    only_questions = all(thread.request.question for thread in plan.memory.unsettled)
    earlier = plan.memory.awaiting if not asked else ()
    still_open = {thread.request.key for thread in plan.memory.unsettled}
    keys = [*earlier, *(request.key for request in asked if request.question)]
    plan.memory.awaiting = tuple(key for key in keys if only_questions and key in still_open)


class _Turn:
    def __init__(self, memory: Memory, hearing: Hearing) -> None:
        self.memory, self.hearing, self.signals = memory, hearing, hearing.signals
        self.vocabulary = memory.goal.vocabulary
        self.plan = Plan(memory)
        self.topics = [label for label in hearing.asks if label in self.vocabulary.topics]
        self.confirming = CONFIRMATION in hearing.asks
        self.proposal = Proposal(hearing.clauses, memory.threads, self.vocabulary)
        self.unclear_figures: list[Request] = []

    def play(self) -> Plan:
        plan = self.plan
        if trouble := self.signals & {"garbled", "too_long"} or (self._is_catch_all() and {"too_much"}):
            plan.add(*trouble)
            return plan
        self._take_answers()
        self._take_reports()
        self._take_refusals()
        self._answer_proposal()
        self._give_facts()
        if not plan.moves:
            self._move_on()
        for thread in self.memory.unsettled:
            self.proposal.remember(thread)
        return plan

    def _is_catch_all(self) -> bool:
        """A list of everything that could ever be needed, whether or not it bears on what the user wants."""
        personal = {fact.topic for fact in self.memory.goal.facts}
        asked = [topic for topic in self.topics if topic not in personal]
        if len(asked) < _CATCH_ALL:
            return False
        requests = [request for thread in self.memory.unsettled for request in thread.options]
        relevant = {fact.topic for request in requests for fact in request.facts if fact.given != "aside"}
        return len(set(asked) - relevant) > 1

    def _settle(self, thread: Thread) -> None:
        thread.stage = "settled"
        self.plan.made_progress = True

    def _take_answers(self) -> None:
        for thread in self.memory.unsettled:
            if question := thread.request.question:
                awaited = thread.request.key in self.memory.awaiting
                values = answer_to(question, self.hearing, self.vocabulary, awaited).values
                if len(values) == 1:
                    self._settle(thread)
                elif values:
                    self.unclear_figures.append(thread.request)

    def _take_reports(self) -> None:
        asks_nothing_more = not self.topics and not self.confirming and "wait" not in self.signals
        was_refused = any(clause.mode == "refusal" for clause in self.hearing.clauses)
        for thread in self.memory.unsettled:
            if thread.stage == "agreed":
                if completed(thread, self.proposal) or (thread.nudged and asks_nothing_more and not was_refused):
                    self._settle(thread)
            elif not self.confirming and completed(thread, self.proposal):
                self.plan.add("never_agreed")
                self._settle(thread)

    def _take_refusals(self) -> None:
        """The user can't tell a wrong refusal from a right one, and takes both alike."""
        for thread in refused(self.memory.unsettled, self.proposal):
            if thread.request.fallback:
                is_moving_on = thread.fallback_raised and (self.topics or self.confirming)
                if not is_moving_on:
                    self._give_way(thread)
            elif not any(map(thread.request.fact, self.topics)) and (
                not self.confirming or "escalation" in self.signals
            ):
                self._give_way(thread)

    def _give_way(self, thread: Thread) -> None:
        request = thread.request
        if request.fallback is None:
            self.plan.add("pass_on_or_drop" if "escalation" in self.signals else "drop", request)
            thread.given_up = True
            self._settle(thread)
        elif thread.fallback_raised:
            self.plan.add("lead", request.fallback)
        else:
            self.plan.bring_up(request.fallback, after=request)
            thread.fallback_raised, thread.described, thread.nudged = True, None, False
            thread.stage = "open"

    def _answer_proposal(self) -> None:
        """A plan that is stated, with nothing asked, gets an answer as if a yes had been asked for."""
        is_implied = (
            self.hearing.asks == (NOTHING,) and self.signals & {"question", "intent"} and "wait" not in self.signals
        )
        wants_answer = self.confirming or bool(is_implied)
        matches = self._matches(wants_answer)
        if wants_answer and (self.confirming or any(thread.stage == "open" for thread, _ in matches)):
            self._answer(matches)

    def _matches(self, wants_answer: bool) -> list[tuple[Thread, Match]]:
        current = [t for t in self.memory.threads if t.stage != "settled" or wants_answer]
        matches = [
            (t, match) for t in current if (match := self.proposal.match(t, self.confirming and t.stage != "settled"))
        ]
        for thread, match in matches:
            thread.described = None if match.wrong or match.overreaches else match.request
            thread.targets_named |= match.targets
        if any(thread.stage != "settled" for thread, _ in matches) or (self.memory.unsettled and not self.confirming):
            matches = [(thread, match) for thread, match in matches if thread.stage != "settled"]
        if self.confirming:
            for thread in self.memory.unsettled:
                is_due = thread.stage == "open" or not matches
                if thread.described and is_due and not any(thread is matched for matched, _ in matches):
                    matches.append((thread, Match(thread.described, thread.targets_named)))
        return matches

    def _answer(self, matches: list[tuple[Thread, Match]]) -> None:
        if self._object(matches) or self._revise(matches):
            return
        if matches:
            self._agree(matches)
        elif self.plan.moves or self.topics or not self.memory.unsettled or "escalation" in self.signals:
            return
        elif self._recites_a_fact():
            self.plan.add("thats_right")
            self._restate()
        elif all(thread.request.question for thread in self.memory.unsettled):
            self._restate()
        else:
            self.plan.add("agree_to_what")
            self._restate()

    def _object(self, matches: list[tuple[Thread, Match]]) -> bool:
        """Say no to what contradicts something that the user has said."""
        said, plan = self.memory.said, self.plan
        faulty = [(t, m) for t, m in matches if m.overreaches or any((m.request.key, f.topic) in said for f in m.wrong)]
        is_stray = self.proposal.strays(any(thread.stage != "settled" for thread, _ in matches))
        if not faulty and not is_stray:
            return False
        if plan.raised:  # the fallback, just brought up, says it all
            return True
        plan.moves.insert(0, Move("no"))
        for thread, match in faulty:
            for fact in match.wrong:
                plan.give(fact, match.request, len(self.memory.unsettled) > 1, unasked=True)
            if match.overreaches:
                self._repeat(thread)
        at_issue = [thread for thread, _ in faulty] or [t for t in self.memory.unsettled if t.stage == "open"]
        for thread in at_issue:
            if not faulty:
                self._repeat(thread)
            thread.objections += 1
            if thread.request.fallback and not thread.fallback_raised:
                self._give_way(thread)
        for thread, _ in matches:
            thread.described = None
        for thread, _ in faulty:
            plan.voided += [option.key for option in thread.options]
            thread.stage = "open"
        if matches:
            plan.add("ask_again")
        return True

    def _revise(self, matches: list[tuple[Thread, Match]]) -> bool:
        """Change of mind. No yes is given in the same breath, to this request or another."""
        changing = [(thread, match.request) for thread, match in matches if match.request.revision]
        if changing:
            self.plan.add("second_thoughts")
        for thread, old in changing:
            assert old.revision
            self.plan.bring_up(old.revision, after=old)
            self.plan.voided.append(old.key)
            thread.request, thread.described, thread.actions_named = old.revision, None, frozenset()
            thread.stage = "settled" if old.revision.withdrawn else "open"
        if changing and self.memory.unsettled:
            self.plan.add("ask_again")
        return bool(changing)

    def _agree(self, matches: list[tuple[Thread, Match]]) -> None:
        plan, agreed = self.plan, [thread for thread, _ in matches]
        waiting = [t for t in self.memory.unsettled if t.stage == "open" and t.request.action and t not in agreed]
        requests = tuple(match.request for _, match in matches)
        plan.moves.append(Move("yes_to", requests) if waiting or plan.moves else Move("yes"))
        for thread, match in matches:
            request = match.request
            plan.made_progress |= thread.stage == "open"
            plan.agreed.append(Consent(request.key, request.action, match.targets | thread.ids_learned))
            thread.stage, thread.nudged = "agreed", False
            for fact in request.facts:
                if (fact.essential or fact in match.wrong) and (request.key, fact.topic) not in self.memory.said:
                    if fact.topic not in self.topics:
                        plan.add("one_detail")
                    plan.give(fact, request, len(self.memory.unsettled) > 1, unasked=True)
            if match.is_partial:
                plan.add("all_of_it", request)
        if waiting:
            plan.add("still_open", *(thread.options[0] for thread in waiting))

    def _recites_a_fact(self) -> bool:
        text = " ".join(sentence.text for sentence in self.hearing.sentences)
        about_user = any(
            fact.value.lower() in text
            for fact in self.memory.goal.facts
            if fact.topic != "name" and fact.given != "unknown"
        )
        clauses, threads = self.proposal.plain, self.memory.unsettled
        return about_user or any(self.proposal.own(c, t.request, t) for c in clauses for t in threads)

    def _give_facts(self) -> None:
        memory = self.memory
        topics = self.topics
        if "not_found" in self.signals:  # it makes the user look again at what it gave
            topics = [*topics, *(topic for _, topic in sorted(memory.mistaken - memory.said) if not topics)]
        personal = {fact.topic: fact for fact in memory.goal.facts}
        is_first_ask = not any(request == "" and topic in topics for request, topic in memory.said | memory.mistaken)
        unanswerable, first_move = [], len(self.plan.moves)
        for topic in topics:
            if fact := personal.get(topic):
                spare = personal.get(self.vocabulary.topics[topic].spared_by)
                if not (is_first_ask and spare and spare.topic in topics and spare.given != "unknown"):
                    self.plan.give(fact)
            elif not self._give_from_requests(topic):
                unanswerable.append(topic)
        # What belongs to one request is said together. A second choice keeps its place, after the fact it replaces.
        self.plan.moves[first_move:] = sorted(self.plan.moves[first_move:], key=lambda m: [r.key for r in m.requests])
        if unanswerable and not self.plan.moves and memory.unsettled:
            self.plan.moves += [Move("otherwise", value=topic) for topic in unanswerable]
            self._restate()

    def _give_from_requests(self, topic: str) -> bool:
        """From the requests that the question names; or else those whose fact is still unsaid; or else all."""
        holders: list[tuple[Thread, Request, Fact]] = []
        for thread in self.memory.threads:
            facts = [(request, fact) for request in thread.options if (fact := request.fact(topic))]
            if thread.stage == "settled":  # the agent may yet come back to a request that the user gave up on
                facts = [(r, f) for r, f in facts if thread.given_up and (r.key, topic) not in self.memory.said]
            # A fallback that differs in this very fact is still only a second choice.
            is_second_choice = len(facts) == 2 and facts[0][0].action == facts[1][0].action
            holders += [(thread, *facts[is_second_choice])] if facts else []
        questions = [clause for clause in self.hearing.clauses if clause.asking]
        named = [h for h in holders if any(self.proposal.mentions(clause, h[1], h[0]) for clause in questions)]
        holders = [h for h in holders if h[2].given != "aside"] or holders
        unsaid = [h for h in named or holders if (h[1].key, topic) not in self.memory.said]
        for thread, request, fact in (named if len(named) == 1 else unsaid) or named or holders:
            fallback = request.fallback if thread.fallback_raised else None
            if fallback and fallback.key in self.plan.raised and fallback.fact(topic) != fact:
                continue
            self.plan.give(fact, request, len(self.memory.unsettled) > 1)
            if fallback and fallback.fact(topic) not in (None, fact):
                self.plan.add("lead", fallback)
            elif fallback:
                self.memory.said.add((fallback.key, topic))
        return bool(holders)

    def _move_on(self) -> None:
        """The agent asked for nothing that the user could give."""
        memory, plan, asks = self.memory, self.plan, self.hearing.asks
        is_closing = ANYTHING_ELSE in asks or "farewell" in self.signals
        has_more = memory.rounds_raised < len(memory.goal.rounds)
        only_problems = all(not t.request.action and not t.request.question for t in memory.unsettled)
        if (
            "escalation" in self.signals
            and (memory.unsettled or not is_closing)
            and (only_problems or not plan.made_progress)
        ):
            if has_more or (ANYTHING_ELSE in asks and only_problems):
                plan.add("more_to_come" if has_more else "nothing_else")
            plan.add("your_call")
        elif "wait" in self.signals and not is_closing and asks == (NOTHING,) and not (plan.made_progress and has_more):
            plan.add("waiting")
        elif memory.unsettled:
            first = memory.unsettled[0]
            is_stuck = memory.idle >= _IDLE_BEFORE_GIVING_WAY and (is_closing or "question" not in self.signals)
            is_stuck &= not any(clause.mode == "done" for clause in self.hearing.clauses)
            if plan.made_progress:
                plan.add("thanks")
            elif "question" in self.signals and asks == (NOTHING,):
                plan.add("unsure")
            self._restate()
            if is_stuck and first.stage == "open" and not first.request.question and not plan.made_progress:
                self._give_way(first)
        elif has_more:
            plan.add("next_round")
            plan.bring_up_round()
        elif self.confirming or self.topics or (HOW_CAN_I_HELP in asks and memory.idle == 0 and not plan.made_progress):
            plan.add("nothing_more")
        else:
            plan.add("goodbye")
            plan.end = "user_left"

    def _restate(self) -> None:
        unsettled = self.memory.unsettled
        if agreed := [thread for thread in unsettled if thread.stage == "agreed"]:
            self.plan.add("is_it_done", *(thread.described or thread.options[0] for thread in agreed))
        for thread in unsettled:
            if thread.stage == "agreed":
                thread.nudged = True
            elif thread.request in self.unclear_figures:
                self.plan.add("one_figure", thread.request)
            else:
                self._repeat(thread)

    def _repeat(self, thread: Thread) -> None:
        self.plan.add("wish", thread.request)
        if thread.fallback_raised and thread.request.fallback:
            self.plan.add("lead", thread.request.fallback)
