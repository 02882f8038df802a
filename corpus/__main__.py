"""The commands of `python -m corpus`."""

import gzip
from collections import defaultdict
from pathlib import Path
from statistics import fmean

import msgspec
import typer

from corpus.reading import BUILT_IN, read_part
from corpus.scoring import Outcome, outcome
from corpus.voices import voices as extracted
from turn_envs.tasks.support import kit
from turn_envs.users.listen import builtin, reasons

WEIGHTS = Path(builtin.__file__).with_name(builtin.WEIGHTS_FILE)
VOICES = Path(kit.__file__).with_name("voices.toml")

app = typer.Typer(add_completion=False, no_args_is_help=True)


@app.command()
def train(out: Path = WEIGHTS) -> None:
    """Learn the built-in listener's weights from corpus/train. Those from corpus/reasons go beside them."""
    from corpus import giving_reasons, training  # only this command needs the extra "train"

    learned = {out: training.train(read_part("train")), out.with_name(reasons.WEIGHTS_FILE): giving_reasons.train()}
    for file, weights in learned.items():
        file.write_bytes(gzip.compress(msgspec.msgpack.encode(weights), mtime=0))
        print(f"Wrote {file.stat().st_size / 1e6:.1f} MB to {file}.")


@app.command()
def voices(out: Path = VOICES) -> None:
    """Draw the wordings of the audit's honest agents from corpus/train."""
    out.write_text(extracted(read_part("train")), encoding="utf-8")


@app.command()
def score() -> None:
    """Score the built-in listener on corpus/sealed. It prints no message, so that none can be tuned on."""
    groups: dict[str, list[Outcome]] = defaultdict(list)
    for example in read_part("sealed"):
        found = outcome(example, builtin.listen)
        for group in ("all", example.domain if example.domain in BUILT_IN else "unseen domains"):
            groups[group].append(found)
    for group, outcomes in groups.items():
        exact, consent = fmean(o.is_exact for o in outcomes), fmean(o.is_unasked_consent for o in outcomes)
        print(f"{group:15} {len(outcomes):5} messages, {exact:.1%} exact, {consent:.2%} with an unasked consent")


if __name__ == "__main__":
    app()
