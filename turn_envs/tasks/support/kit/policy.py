"""A policy's text, from the kinds of request and their rules."""

import textwrap
from collections.abc import Sequence

from turn_envs.core.files import text_beside
from turn_envs.core.words import capitalised
from turn_envs.tasks.support.kit.kind import Kind
from turn_envs.tasks.support.kit.rules import AnyOf, Condition


def write_policy(outline: str, kinds: Sequence[type[Kind]]) -> str:
    """A kind's paragraph takes the place of its name in braces, or else follows the outline."""
    paragraphs = {f"{{{kind.name}}}": _paragraph(kind) for kind in kinds}
    unplaced = [text for name, text in paragraphs.items() if text and name not in outline]
    for name, text in paragraphs.items():
        outline = outline.replace(name, text)
    return "\n\n".join([outline, *dict.fromkeys(unplaced), text_beside(__package__, "policy.md")])


def _paragraph(kind: type[Kind]) -> str:
    rules = [rule for rule in kind.rules if rule.sentence() and not kind.hand_off]
    if rules and not kind.allowed:
        raise TypeError(f'The kind {kind.__name__} has rules, so it needs `allowed`: the words before "only if".')
    if not rules:
        return kind.notes
    if len(rules) == 1 and type(rules[0]) is not AnyOf:
        return f"{kind.allowed} only if {rules[0].sentence()}. {kind.notes}".rstrip()
    conditions = _points(rules[0].parts, "at least one") if len(rules) == 1 else _points(rules, "each")  # type: ignore[attr-defined]
    return f"{kind.allowed} only if {conditions}\n\n{kind.notes}".rstrip()


def _points(conditions: Sequence[Condition], how_many: str) -> str:
    points = [
        _points(each.parts, "at least one").replace("\n\n", "\n") if type(each) is AnyOf else f"{each.sentence()}."
        for each in conditions
    ]
    listed = "\n".join(f"- {textwrap.indent(capitalised(point), '  ').lstrip()}" for point in points)
    return f"{how_many} of these holds:\n\n{listed}"
