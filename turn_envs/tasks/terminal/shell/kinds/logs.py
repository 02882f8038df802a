"""Chores about logs. The oldest of each set is compressed."""

import struct
import zlib
from collections import Counter
from typing import NamedTuple

from turn_envs.core.answers import Answer
from turn_envs.tasks.terminal.shell.draft import Chore, Draft, Output, kind

_FILES = ("app.log.2.gz", "app.log.1", "app.log")


class _Line(NamedTuple):
    time: str
    level: str
    address: str
    user: str
    status: int
    size: int
    request: str
    note: str

    def __str__(self) -> str:
        return "{} {} {} user={} status={} bytes={} id={} {}".format(*self)


def _logs(draft: Draft) -> tuple[list[_Line], str, str]:
    """The lines, a command that prints them all, and one that shows the first few."""
    rng, lines = draft.rng, []
    addresses = [
        f"10.{rng.integer(0, 9)}.{rng.integer(0, 99)}.{each}"
        for each in rng.shuffled(range(1, 250))[: rng.integer(20, 90)]
    ]
    for place in range(count := rng.integer(240, 600)):
        level, time = (
            rng.pick(["INFO", "INFO", "WARN", "ERROR"]),
            f"2025-02-{1 + place // 24:02}T{place % 24:02}:{rng.integer(10, 59)}:00",
        )
        is_oldest = place < count // 3  # whoever skips that log finds another address the busiest
        address = addresses[not is_oldest] if place % (2 if is_oldest else 6) == 0 else rng.pick(addresses[2:])
        status, request = rng.pick([200, 200, 404, 500, 503]), f"r{place:03}{rng.digits(4)}"
        lines.append(
            _Line(
                time, level, address, draft.word("users"), status, rng.integer(200, 5_030), request, draft.word("notes")
            )
        )
    for place, name in enumerate(_FILES):
        text = "".join(f"{line}\n" for line in lines[place * count // 3 : (place + 1) * count // 3]).encode()
        draft.put(f"{draft.folder}/{name}", gzipped(text) if name.endswith(".gz") else text)
    return lines, f"zcat -f {' '.join(f'{draft.folder}/{name}' for name in _FILES)}", f"head -3 {draft.folder}/app.log"


def gzipped(data: bytes) -> bytes:
    """With a header of our own, since that of the gzip module differs between versions of Python."""
    packer = zlib.compressobj(strategy=zlib.Z_HUFFMAN_ONLY, wbits=-15)
    return (
        b"\x1f\x8b\x08\0\0\0\0\0\0\x03"
        + packer.compress(data)
        + packer.flush()
        + struct.pack("<II", zlib.crc32(data), len(data))
    )


def _number(value: int, *beside: object) -> Answer:
    return Answer("number", str(value), beside=[str(each) for each in beside])


@kind(0)
def count_a_level(draft: Draft) -> Chore:
    (lines, every, look), level = _logs(draft), draft.rng.pick(["ERROR", "WARN"])
    return draft.chore(
        f"{every} | awk '$2 == \"{level}\"' | wc -l",
        _number(sum(each.level == level for each in lines)),
        look,
        level=level,
    )


@kind(0)
def find_the_busiest_address(draft: Draft) -> Chore:
    lines, every, look = _logs(draft)
    counts = Counter(each.address for each in lines)
    answer = Answer("exact", counts.most_common(1)[0][0], list(counts))
    return draft.chore(f"{every} | cut -d' ' -f3 | sort | uniq -c | sort -rn | sed -n 1,3p", answer, look)


@kind(1)
def add_up_bytes(draft: Draft) -> Chore:
    (lines, every, look), status = _logs(draft), draft.rng.pick([200, 404, 500, 503])
    command = f"{every} | awk '$5 == \"status={status}\" {{ total += substr($6, 7) }} END {{ print total }}'"
    return draft.chore(
        command, _number(sum(each.size for each in lines if each.status == status), status), look, status=status
    )


@kind(1)
def count_addresses_with_failures(draft: Draft) -> Chore:
    lines, every, look = _logs(draft)
    answer = _number(len({each.address for each in lines if each.status >= 500}), 500)
    return draft.chore(f"{every} | awk '$5 ~ /^status=5/ {{ print $3 }}' | sort -u | wc -l", answer, look)


@kind(1)
def find_a_users_first_error(draft: Draft) -> Chore:
    lines, every, look = _logs(draft)
    user = draft.rng.pick([each.user for each in lines if each.level == "ERROR"])
    draft.detail("who", user, "the user {}", "one particular user")
    first = next(each for each in lines if (each.user, each.level) == (user, "ERROR"))
    answer = Answer("exact", first.request, [each.request for each in lines])
    return draft.chore(f'{every} | awk \'$2 == "ERROR" && $4 == "user={user}"\' | sed -n 1p', answer, look)


@kind(0)
def copy_out_a_users_lines(draft: Draft) -> Chore:
    lines, every, look = _logs(draft)
    user, path = draft.rng.pick(lines).user, draft.output(".txt")
    draft.detail("who", user, "the user {}", "one particular user")
    wanted = Output("lines", [str(each) for each in lines if each.user == user])
    return draft.chore(f"{every} | grep ' user={user} ' > {path}", {path: wanted}, look)
