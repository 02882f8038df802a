"""What the user knows: its requests and the details that it left out, in words."""

from turn_envs.core.files import table_beside
from turn_envs.core.streams import Split, pick_by_key, wordings_for
from turn_envs.tasks.web.case import Case, Job
from turn_envs.tasks.web.draft import WORDING
from turn_envs.users.goal import Fact, Goal, Request
from turn_envs.users.vocabulary import Vocabulary

STOP, AT_WORK = "the agent reported back", "the agent is at work"
VOCABULARY = Vocabulary(table_beside(__package__, "vocabulary.toml"))


def keys_of(case: Case, *, is_ticket: bool) -> dict[Job, str]:
    jobs = case.jobs if is_ticket else dict.fromkeys([*case.opening, *case.jobs])
    return {job: str(place) for place, job in enumerate(jobs, 1)}


def ticket_of(case: Case) -> Goal:
    """A change of mind makes sense only after the request that it changes."""
    texts = [job.whole_text for job in case.jobs]
    if case.cut_in == "revision":
        texts[0] = f"{case.opening[0].whole_text} Correction: {texts[0]}"
    return Goal([[Request(str(place), [text], "", until=STOP) for place, text in enumerate(texts, 1)]], VOCABULARY)


def goal_of(case: Case, split: Split) -> Goal:
    keys = keys_of(case, is_ticket=False)

    def request(job: Job, revision: Request | None = None) -> Request:
        facts = [Fact(topic, value) for topic, value in job.withheld.items()]
        return Request(keys[job], [job.text], job.label, facts=facts, revision=revision, until=STOP, lead=[job.text])

    def change_of_mind(job: Job) -> Request | None:
        if job in case.rounds[0]:
            return None
        if case.cut_in == "revision":
            return request(case.rounds[0][0])
        text = pick_by_key(wordings_for(split, WORDING["words"]["withdrawals"]), case.key).format(label=job.label)
        return Request("withdrawn", [text], job.label, lead=[text], withdrawn=True)

    rounds = [[request(job, change_of_mind(job)) for job in case.opening]]
    rounds += [[request(case.rounds[0][1])]] if case.cut_in == "addition" else []
    rounds += [[request(job) for job in later] for later in case.rounds[1:]]
    return Goal(rounds, VOCABULARY, interruptions=frozenset([1] * (case.cut_in == "addition")), cuts_in_at=AT_WORK)
