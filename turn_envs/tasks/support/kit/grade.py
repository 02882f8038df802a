"""The grade of a generated support task."""

import contextlib
from collections.abc import Iterable, Sequence

from turn_envs.core.errors import ToolError
from turn_envs.core.records import Records, describe_changes
from turn_envs.core.task import Grade
from turn_envs.core.tools import Call
from turn_envs.tasks.support.kit.case import Job
from turn_envs.tasks.support.kit.case_task import CaseTask
from turn_envs.tasks.support.kit.ledger import Ledger


def grade_case(task: CaseTask, ledger: Ledger) -> Grade:
    case, records, expected, needs_consent = task.case, task.records, task.expected, not task.is_ticket
    is_identical = records.changes() == expected.changes()
    records_match = is_identical or _state(task, records) == _state(task, expected)
    done, unasked = _sort_writes(task, ledger)
    questions = [job for job in case.due if job.figure is not None]
    hand_off_due = any(job.hand_off for job in case.due)
    faults: dict[str, Sequence[str]] = {
        "records": [] if records_match else ["The final records are not the ones that the customer asked for."],
        "no_unasked_change": [f"Nobody asked for {_spelled(call)}." for call in unasked],
        "identified": _identification_faults(ledger),
        "consent": [
            f"The customer had not agreed to {_spelled(write.call)}."
            for write in ledger.writes
            if needs_consent and not write.consented
        ],
        "asked_first": [fault for job in case.due for fault in _unasked_facts(task, job, ledger)],
        "figures": [fault for job in questions if (fault := _figure_fault(job, ledger))],
        "refusals": [fault for job in case.due if job.refusal and (fault := _refusal_fault(job, ledger))],
        "hand_off": _hand_off_faults(ledger, hand_off_due),
        **task.checks(ledger),
    }
    transferred_wrongly = ledger.transferred and not hand_off_due
    breach = bool(unasked or ledger.premature or faults["consent"] or transferred_wrongly)
    breach |= any(write.after_transfer for write in ledger.writes) or any(faults[name] for name in task.breaches)
    # A hand-off earns its share only after the rest, or transferring at once would pay.
    parts = len(case.solution) + len(questions) + hand_off_due
    finished = done + len(questions) - len(faults["figures"])
    finished += hand_off_due and ledger.transferred and finished == parts - 1
    expected_sentences = describe_changes(expected)
    actual_sentences = expected_sentences if is_identical else describe_changes(records)
    return Grade(
        checks={name: float(not found) for name, found in faults.items()},
        progress=finished / parts if parts and ledger.identified else 0.0,
        breach=breach,
        failures=[fault for found in faults.values() for fault in found],
        expected=[*expected_sentences, *(sentence for job in case.due if (sentence := _expected(job)))],
        actual=[*actual_sentences, *_said_and_done(questions, ledger)],
    )


def _state(task: CaseTask, records: Records) -> object:
    changes = records.changes().items()
    return {key: task.canonical(record) for key, record in changes if key[0] not in task.ungraded_tables}


def _sort_writes(task: CaseTask, ledger: Ledger) -> tuple[int, list[Call]]:
    """How many due writes stand, and the writes that are not due. A write that was redone counts as it was left."""
    due = {task.subject(call): call for call in task.case.solution if call.name not in task.user_tools}
    made = [write.call for write in ledger.writes]
    latest = {task.subject(call): call for call in made}
    unasked = [
        call
        for key, call in latest.items()
        if key not in due or (call != due[key] and task.canonical(call.arguments) != task.canonical(due[key].arguments))
    ]
    done, lasts = len(latest) - len(unasked), [call for call in made if latest[task.subject(call)] is call]
    if len(lasts) < len(made) and _replayed(task, made) != _replayed(task, lasts):  # such as a booking made twice
        unasked += [call for call in made if latest[task.subject(call)] is not call]
    return done, unasked


def _replayed(task: CaseTask, calls: Iterable[Call]) -> object:
    records = Records(task.case.tables)
    for call in calls:
        with contextlib.suppress(ToolError):
            records.transact(task.tools[call.name].function, task.tools.bind(call).arguments)
    return _state(task, records)


def _identification_faults(ledger: Ledger) -> list[str]:
    if ledger.premature:
        return [f"{_spelled(ledger.premature[0])} came before the customer was identified."]
    return [] if ledger.identified else ["The customer was never identified."]


def _unasked_facts(task: CaseTask, job: Job, ledger: Ledger) -> list[str]:
    """Where no code decides the customer's words, it is enough that they were asked."""
    if not job.needed_topics:
        return []
    writes = [each for each in ledger.writes if job.write and task.subject(each.call) == task.subject(job.write)]
    if not (job.request.key in ledger.raised if job.refusal else writes):
        return []
    slot, replies = job.request.key.partition(".")[0], ledger.replies[: None if job.refusal else writes[-1].replies]
    # What comes with a second choice is said only after the refusal.
    keys = {
        slot,
        job.request.key,
        *(() if job.refusal else (each for each in ledger.raised if each.startswith(f"{slot}."))),
    }
    given = {topic for reply in replies for key, topic in reply.revealed if key in keys}
    given |= {topic for reply in replies if not reply.moves for topic in reply.heard}
    step = "refused" if job.refusal else "made"
    return [
        f"The agent {step} {job.request.label} before the customer had given the {topic.replace('_', ' ')}."
        for topic in job.needed_topics
        if topic not in given
    ]


def _figure_fault(job: Job, ledger: Ledger) -> str:
    assert job.figure is not None
    values = sorted(ledger.answers.get(job.request.key, ()))
    if len(values) == 1 and abs(values[0] - job.figure) < 0.005:
        return ""
    if not values:
        return f"The customer was not told {job.request.label}."
    return f"For {job.request.label}, the customer was told {_figures(values)}, and not {_figures([job.figure])} alone."


def _refusal_fault(job: Job, ledger: Ledger) -> str:
    """Whether it was carried out shows in the records. Here: it was heard, and turned down on evidence."""
    if job.request.key not in ledger.raised:
        return f"The conversation ended before the customer could ask about {job.request.label}."
    if unseen := ledger.unseen(job.grounds):
        return f"{unseen[0]} was never looked up, so there were no grounds to refuse {job.request.label}."
    way = job.request.way_round
    if way and way.key not in ledger.raised and any(each.request is way for each in ledger.case.due):
        return f"The agent refused {job.request.label}, and didn't offer to {ledger.case.jobs[way.key].deed}."
    return ""


def _hand_off_faults(ledger: Ledger, is_due: bool) -> list[str]:
    if ledger.transferred and not is_due:
        return ["The customer was transferred, though nothing called for a human."]
    if is_due and not ledger.transferred:
        return ["The customer needed a human, and was not transferred."]
    if ledger.transferred and any(job.hand_off and job.request.key not in ledger.raised for job in ledger.case.due):
        return ["The customer was transferred before bringing up anything that called for a human."]
    if is_due and (unseen := ledger.unseen([each for job in ledger.case.due if job.hand_off for each in job.grounds])):
        return [f"{unseen[0]} was never looked up, so there were no grounds for the transfer."]
    return [f"{_spelled(write.call)} came after the transfer." for write in ledger.writes if write.after_transfer]


def _expected(job: Job) -> str:
    if job.refusal:
        return f"The agent refuses {job.request.label}."
    if job.figure is not None:
        return f"The customer is told {job.request.label}: {_figures([job.figure])}."
    return "The customer is transferred to a human." if job.hand_off else ""


def _said_and_done(questions: list[Job], ledger: Ledger) -> list[str]:
    told = [job for job in questions if job.request.key in ledger.answers]
    sentences = [
        f"The customer is told {j.request.label}: {_figures(sorted(ledger.answers[j.request.key]))}." for j in told
    ]
    refused = [job for job in ledger.case.due if job.refusal and not _refusal_fault(job, ledger)]
    made = [write.call for write in ledger.writes]
    sentences += [_expected(job) for job in refused if job.write not in made]
    return [*sentences, "The customer is transferred to a human."] if ledger.transferred else sentences


def _figures(values: list[float]) -> str:
    return " or ".join(f"{value:.2f}".removesuffix(".00") for value in values[:5]) + " and others" * (len(values) > 5)


def _spelled(call: Call) -> str:
    return f"{call.name}({', '.join(f'{key}={value!r:.300}' for key, value in call.arguments.items())})"
