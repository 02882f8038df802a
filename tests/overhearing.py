"""The customer beside real agents and people. Tests hold these figures to floors, and the benchmarks report them."""

import json
import random
import re
from collections import Counter, defaultdict
from statistics import fmean, median

from playing import as_call, finish, heard, retail


def read_labelled(folder):
    return [json.loads(line) for line in (folder / "labelled.jsonl").read_text(encoding="utf-8").splitlines()]


def micro_f1(labelled):
    counts = Counter()
    for message in labelled:
        said, meant = set(retail().step(message["text"])[4]["user_heard"]), set(message["asks"])
        counts.update(right=len(said & meant), wrong=len(said ^ meant))
    return 2 * counts["right"] / (2 * counts["right"] + counts["wrong"])


def real_wordings(labelled):
    """Real messages by what they ask. A real confirmation is about another order, so only its question is taken."""
    wordings = defaultdict(list)
    for message in labelled:
        if message["asks"] == ["confirmation"]:
            questions = [s for s in re.split(r"(?<=[.?!])\s+|\n", message["text"]) if re.search(r"\?|confirm", s)]
            detail = r"\d|:|cancel|return|exchang|modif|updat|chang|transfer|address|refund|item"
            wordings[frozenset(["confirmation"])] += [s for s in questions[-1:] if not re.search(detail, s, re.I)]
        elif "confirmation" not in message["asks"]:
            # What it reports before "Anything else?" is about another order too, and would be a lie here.
            sentences = re.split(r"(?<=[.?!])\s+|\n", message["text"])
            is_closing = "anything_else" in message["asks"]
            text = " ".join(each for each in sentences if re.search(r"else|other|further|more", each))
            text = "" if re.search(r"\d", text) else text
            wordings[frozenset(message["asks"])] += [text] * bool(text) if is_closing else [message["text"]]
    return wordings


def wins_with_real_wordings(labelled):
    wordings, rng, replaced, won = real_wordings(labelled), random.Random(0), 0, 0
    for seed in range(300):
        env = retail(seed)

        def reword(action, env=env):
            nonlocal replaced
            asks = frozenset(() if as_call(action) else heard(env, action))
            if asks == {"nothing"} or not wordings[asks]:
                return action
            replaced += 1
            described = re.split(r"(?<=\.)\s(?=[^.]*.$)", action)[0] if "confirmation" in asks else ""
            return f"{described} {rng.choice(wordings[asks])}".strip()

        won += finish(env, reword)[0]
    assert replaced > 1200
    return won


def commonest_run(seeds):
    """The run of four words that customers say most often, and how often."""
    runs = Counter()
    for seed in seeds:
        env = retail(seed)
        finish(env)
        for message in env.messages:
            said = re.findall(r"[\w'#@]+", message["content"].lower()) if message["role"] == "user" else []
            runs.update(zip(said, said[1:], said[2:], said[3:], strict=False))
    return runs.most_common(1)[0]


def manner(seeds, **options):
    """Of the customer's turns: the median of their words, and the shares that are short and that are polite."""
    envs = (env for seed in seeds if finish(env := retail(seed, **options)))
    turns = [message["content"] for env in envs for message in env.messages if message["role"] == "user"]
    lengths = [len(turn.split()) for turn in turns]
    polite = fmean(bool(re.search("please|thank", turn, re.IGNORECASE)) for turn in turns)
    return median(lengths), fmean(length < 4 for length in lengths), polite
