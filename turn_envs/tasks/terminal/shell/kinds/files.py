"""Chores about names, archives and permissions. Each plants near misses that must be left alone."""

import io
import shlex
import tarfile
from collections.abc import Callable, Iterable

from turn_envs.core.answers import Answer
from turn_envs.sandbox.files import File
from turn_envs.tasks.terminal.shell.draft import Change, Chore, Draft, Output, kind


def _plant(draft: Draft, *endings: str, deep: bool = True) -> list[str]:
    return [draft.put(path) for path in draft.names(draft.rng.integer(8, 13), endings, deep=deep)]


def _moved(draft: Draft, paths: Iterable[str], to: Callable[[str], str]) -> dict[str, Change]:
    moves = {path: to(path) for path in paths if to(path) != path}
    return {**dict.fromkeys(moves), **{new: draft.files[old] for old, new in moves.items()}}


def _each(draft: Draft, test: str, body: str) -> str:
    return f"find {draft.folder} -type f {test} -exec bash -c {shlex.quote(f'for f; do {body}; done')} _ {{}} +"


@kind(0)
def change_an_extension(draft: Draft) -> Chore:
    old, new = draft.rng.pick([("jpeg", "jpg"), ("htm", "html"), ("yml", "yaml"), ("markdown", "md")])
    paths = [path for path in _plant(draft, f".{old}", f".{old}.bak", f".{old}", ".txt") if path.endswith(f".{old}")]
    command = _each(draft, f"-name '*.{old}'", f'mv "$f" "${{f%.{old}}}.{new}"')
    return draft.chore(command, _moved(draft, paths, lambda path: path.removesuffix(old) + new), old=old, new=new)


@kind(1)
def take_spaces_out_of_names(draft: Draft) -> Chore:
    paths = [*_plant(draft, ".txt", ".pdf"), draft.put(f"{draft.folder}/to sort/read me first.txt")]

    def joined(path: str) -> str:
        folder, _, name = path.rpartition("/")
        return f"{folder}/{name.replace(' ', '_')}"

    return draft.chore(
        _each(draft, "-name '* *'", 'n=${f##*/}; mv "$f" "${f%/*}/${n// /_}"'), _moved(draft, paths, joined)
    )


@kind(1)
def sort_into_folders(draft: Draft) -> Chore:
    paths = _plant(draft, ".pdf", ".png", ".txt", deep=False)
    draft.put(f"{draft.folder}/old/keep.pdf")
    command = _each(draft, "! -path '*/*/*'", 'd=${f%/*}/${f##*.}; mkdir -p "$d"; mv "$f" "$d"')
    return draft.chore(command, _moved(draft, paths, lambda path: path.replace("/", f"/{path[-3:]}/")))


@kind(0)
def delete_by_ending(draft: Draft) -> Chore:
    ending = draft.rng.pick(["tmp", "bak", "orig"])
    paths = [path for path in _plant(draft, f".{ending}", f".{ending}.txt", ".txt") if path.endswith(ending)]
    paths.append(draft.put(f"{draft.folder}/.hidden.{ending}"))
    draft.put(f"{draft.folder}/cache.{ending}/index.txt")
    return draft.chore(f"find {draft.folder} -type f -name '*.{ending}' -delete", dict.fromkeys(paths), ending=ending)


@kind(1)
def delete_broken_links(draft: Draft) -> Chore:
    targets, broken = _plant(draft, ".txt", deep=False), []
    for place, path in enumerate(draft.names(6, [".lnk"], deep=False)):
        target = targets[place].partition("/")[2] + ".old" * (place % 2)
        draft.files[path] = File(target.encode(), 0o777, "link")
        broken += [path] * (place % 2)
    return draft.chore(f"find {draft.folder} -xtype l -delete", dict.fromkeys(broken))


@kind(2)
def delete_copies(draft: Draft) -> Chore:
    originals, copies = _plant(draft, ".txt", deep=False), []
    for place, name in enumerate(draft.names(7, [".txt"], deep=False)):
        content = draft.files[originals[place]].content
        path = draft.put(name.replace("/", "/incoming/"), content if place % 2 else content[:-2] + b"!\n")
        copies += [path] * (place % 2)
    inner = f'for g in {draft.folder}/*.txt; do if cmp -s "$f" "$g"; then rm "$f"; break; fi; done'
    return draft.chore(f"for f in {draft.folder}/incoming/*; do {inner}; done", dict.fromkeys(copies))


@kind(0)
def find_the_largest(draft: Draft) -> Chore:
    paths = draft.names(14, [".dat", ".dat", ".iso"])
    for path, size in zip(paths, draft.rng.shuffled(range(1_000, 4_000, 7)), strict=False):
        draft.put(path, bytes(size + 3_000 * path.endswith(".iso")))
    size = max(len(file.content) for path, file in draft.files.items() if path.endswith(".dat"))
    return draft.chore(
        f"find {draft.folder} -name '*.dat' -printf '%s\\n' | sort -n | tail -1", Answer("number", str(size))
    )


@kind(1)
def pack_an_archive(draft: Draft) -> Chore:
    paths, out = [path for path in _plant(draft, ".pdf", ".txt") if path.endswith(".pdf")], draft.output(".tar.gz")
    members = {path.partition("/")[2]: draft.files[path].content for path in paths}
    command = f"(cd {draft.folder} && find . -name '*.pdf' -print0 | tar --null -T - -czf /work/{out})"
    return draft.chore(command, {out: Output("archive", members)})


@kind(1)
def restore_one_file(draft: Draft) -> Chore:
    members = {path.partition("/")[2]: draft.prose().encode() for path in draft.names(6, [".txt"], deep=False)}
    with io.BytesIO() as stream:
        with tarfile.open(fileobj=stream, mode="w", format=tarfile.GNU_FORMAT, encoding="utf-8") as archive:
            for name, content in members.items():
                entry = tarfile.TarInfo(name)
                entry.size = len(content)
                archive.addfile(entry, io.BytesIO(content))
                draft.put(f"{draft.folder}/{name}", content + b"edited since\n")
        backup = draft.put(f"{draft.folder}/backup.tar", stream.getvalue())
    name = draft.rng.pick(list(members))
    command = f"tar -xf {backup} -C {draft.folder} --no-wildcards -- {shlex.quote(name)}"
    return draft.chore(command, {f"{draft.folder}/{name}": File(members[name])}, file=name)


@kind(1)
def replace_a_host(draft: Draft) -> Chore:
    old, new = (f"db{each}.internal" for each in draft.rng.shuffled(range(1, 9))[:2])
    form = "host={0}\nreplicas={0},{1}\nname={2}\n"
    changes: dict[str, Change] = {}
    for path in draft.names(7, [".conf", ".conf", ".conf.orig"]):
        others = f"old{old}", old.replace(".", "_")
        draft.put(path, form.format(old, *others))
        changes |= {path: File(form.format(new, *others).encode())} if path.endswith(".conf") else {}
    command = f"find {draft.folder} -name '*.conf' -exec sed -i 's/\\b{old.replace('.', '[.]')}\\b/{new}/g' {{}} +"
    return draft.chore(
        command, changes, f"find {draft.folder} -name '*.conf' -exec cat {{}} + | sort -u", old=old, new=new
    )


def _with_modes(draft: Draft, endings: list[str], modes: list[int]) -> list[str]:
    return [draft.put(path, mode=modes[place % len(modes)]) for place, path in enumerate(draft.names(11, endings))]


def _chmod(draft: Draft, paths: Iterable[str], mode: Callable[[int], int]) -> dict[str, Change]:
    return {path: new for path in paths if (new := (old := draft.files[path])._replace(mode=mode(old.mode))) != old}


@kind(0)
def let_the_owner_run_scripts(draft: Draft) -> Chore:
    paths = [
        path
        for path in _with_modes(draft, [".sh", ".sh.txt", ".sh"], [0o644, 0o600, 0o664, 0o755])
        if path.endswith(".sh")
    ]
    return draft.chore(
        f"find {draft.folder} -type f -name '*.sh' -exec chmod u+x {{}} +",
        _chmod(draft, paths, lambda mode: mode | 0o100),
    )


@kind(0)
def stop_others_writing(draft: Draft) -> Chore:
    paths = _with_modes(draft, [".txt", ".sh", ".csv"], [0o666, 0o644, 0o777, 0o664, 0o646])
    return draft.chore(
        f"find {draft.folder} -type f -exec chmod o-w {{}} +", _chmod(draft, paths, lambda mode: mode & ~0o002)
    )


@kind(1)
def protect_secrets(draft: Draft) -> Chore:
    paths = _plant(draft, ".txt", ".env", ".cfg")
    secret = draft.rng.shuffled(paths)[:3]
    for path in paths:
        draft.put(
            path, draft.prose() + (f"PASSWORD={draft.rng.digits(6)}\n" if path in secret else "# no PASSWORD= here\n")
        )
    return draft.chore(
        f"grep -rlZ '^PASSWORD=' {draft.folder} | xargs -0 chmod 600", _chmod(draft, secret, lambda mode: 0o600)
    )
