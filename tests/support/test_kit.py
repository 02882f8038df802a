"""The kit, on the library example."""

import pickle
from collections import defaultdict
from pathlib import Path

import gymnasium as gym
import own_domain
import pytest
from own_domain import IS_FREE, Library, Renew
from playing import finish
from supporting import having

import turn_envs
from turn_envs.envs.single import TaskEnv
from turn_envs.kit import Unfit, one_of
from turn_envs.runs.audit import _guess_verdicts

LIBRARY = "Example/Library-v0"


def made(domain, **options):
    return TaskEnv(domain, **options)


def test_the_example_is_under_120_lines():
    assert len(Path(own_domain.__file__).read_text(encoding="utf-8").splitlines()) < 120


@pytest.mark.parametrize("difficulty", ["medium", "extreme"])
def test_the_example_keeps_the_contract_with_no_warning(difficulty, recwarn):
    turn_envs.check(LIBRARY, difficulty=difficulty)
    assert [str(each.message) for each in recwarn if each.category is UserWarning] == []


def test_a_rule_says_itself_in_the_policy():
    assert "- If it is a rare book, the renewal is for 2 weeks.\n- It has no fine." in Library.policy
    assert "A fine can be waived only if it is at most $5, unless the member is a student." in Library.policy


def test_verdicts_follow_the_policy_and_twins_lie_on_either_side_of_a_limit():
    values = defaultdict(set)
    for env in having(LIBRARY, lambda task: True, 300):
        case = env.task.case
        for job in (job for job in case.due if not job.is_linked and not job.request.lead):
            loan, is_student = (
                case.tables["loans"][job.record_id],
                case.tables["members"][case.customer_id]["kind"] == "student",
            )
            is_short = job.write.arguments.get("weeks") == 2
            assert (not job.refusal) == {
                "renew": not loan["is_reserved"] and not loan["fine"] and (is_short or not loan["is_rare"]),
                "waive": loan["fine"] <= 5 or is_student,
                "lose": loan["days_left"] >= 0,
            }[job.request.action]
            if job.request.action == "lose":
                values[bool(job.refusal)].add(loan["days_left"])
    assert values == {False: {0}, True: {-1}}


def test_a_refusal_needs_the_look_ups_and_the_answers_that_its_rule_turns_on():
    (env,) = having(LIBRARY, lambda task: "rare" in task.case.due[0].refusal)
    job = env.task.case.due[0]
    assert (job.refusal, job.grounds, job.needs) == (
        "it is a rare book and you want it for longer",
        [job.record_id],
        ["weeks"],
    )


def test_a_write_that_another_makes_lawful_may_not_come_first():
    (env,) = having(LIBRARY, lambda task: any(job.after for job in task.case.due), user="ticket")
    renewal = next(job for job in env.task.case.due if job.after)
    env.step(str(env.task.case.look_ups[0]))
    env.step(str(renewal.write))
    assert [name for name, score in finish(env)[1]["checks"].items() if not score] == ["in_order"]


def test_an_env_can_be_pickled_without_its_rules():
    env = gym.make("Turn/Airline-v0", difficulty="extreme").unwrapped
    env.reset(seed=0)
    assert finish(pickle.loads(pickle.dumps(env)))[0] == 1


class Telltale(Renew):
    """Its customer knows when the book is reserved, and says so."""

    rules = (IS_FREE,)

    def request(self):
        self.claim = "Fingers crossed." if self.record["is_reserved"] else ""
        return super().request()


class Leaky(Library):
    kinds = (Telltale,)


@pytest.mark.parametrize("id", [LIBRARY, "Turn/Retail-v0", "Turn/Airline-v0"])
def test_no_verdict_can_be_guessed_from_the_words_or_the_place(id):
    finding = _guess_verdicts(gym.make(id).unwrapped, 100, 0)
    assert finding.passed, finding
    assert finding.episodes > 500


def test_the_audit_finds_a_verdict_that_the_words_give_away():
    finding = _guess_verdicts(made(Leaky).unwrapped, 50, 0)
    assert (finding.passed, finding.wins) == (False, finding.episodes)


@pytest.mark.parametrize(
    ("attributes", "message"),
    [
        ({"wishes": ()}, "needs `wishes`"),
        ({"tool": "renwe"}, "not among the `functions`"),
        ({"deed": ""}, "needs a `deed`"),
        ({"bulk_wish": ""}, "needs a `bulk_wish`"),
        ({"allowed": ""}, "needs `allowed`"),
        ({"in_bulk": ("evry",)}, "'evry'"),
        ({"action": "renwe"}, "'renwe'"),
    ],
    ids=str,
)
def test_a_mistake_in_a_kind_is_named(attributes, message):
    with pytest.raises(TypeError, match=message):
        made(
            type(
                "Faulty",
                (Library,),
                {"kinds": (type("Odd", (Renew,), attributes),)},
            )
        )


def test_a_template_that_names_nothing_says_which():
    odd = type("Odd", (Renew,), {"deed": "renew {book}"})
    with pytest.raises(ValueError, match=r"Odd.*\{book\}"):
        made(type("Misworded", (Library,), {"kinds": (odd,)})).reset(seed=0)


def test_a_rule_on_no_field_is_refused():
    with pytest.raises(ValueError, match=r"'member\.kind'"):
        one_of("member.kind", [1], [2], "it is so")


def test_a_domain_with_no_request_in_bulk_refuses_extreme():
    class Plain(Library):
        kinds = (own_domain.Lose,)

    with pytest.raises(ValueError, match="in_bulk"):
        made(Plain, difficulty="extreme")


def test_a_domain_that_never_draws_a_fit_case_says_so():
    class Never(Renew):
        def draw(self):
            raise Unfit

    class Stuck(Library):
        kinds = (Never,)

    with pytest.raises(ValueError, match="fit to serve"):
        made(Stuck).reset(seed=0)
