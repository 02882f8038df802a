"""A page as lines of text: an accessibility tree, or cleaned HTML. All of the page's own text is quoted or escaped."""

from collections.abc import Iterator, Mapping, Sequence
from html import escape

from turn_envs.tasks.web.browser.forms import ValueOf
from turn_envs.tasks.web.browser.page import Control, Page, Value

WINDOW = 8_000  # characters shown at once
_MAX_VALUE = 1_000
_MAX_INDENT = 20
_KEPT = ("type", "name", "href", "placeholder", "min", "max", "maxlength")
_FLAGS = ("required", "readonly", "multiple")
_HINTS = {"date": ", format='YYYY-MM-DD'", "time": ", format='HH:MM'"}


def tree(page: Page, ids: Mapping[int, int], value_of: ValueOf) -> list[str]:
    lines = [f"RootWebArea {page.title!r}"]
    for node in page.nodes:
        indent, control = "\t" * min(node.depth + 1, _MAX_INDENT), node.control
        if control is None:
            lines.append(f"{indent}{node.role} {node.name!r}")
            continue
        line = f"{indent}[{ids[control.key]}] {control.role} {control.name!r}"
        if control.tag == "a":
            lines.append(line)
            continue
        value = value_of(control)
        flags = [flag for flag in _FLAGS if flag in control.attributes] + ["disabled"] * control.is_disabled
        lines.append(f"{line}{_state(control, value)}{''.join(f', {flag}' for flag in flags)}")
        lines += [
            f"{indent}\toption {each.label[:_MAX_VALUE]!r}{', disabled' * each.is_disabled}" for each in control.options
        ]
    return lines


def _state(control: Control, value: Value) -> str:
    if isinstance(value, bool):
        return f", checked='{str(value).lower()}'"
    text = _shown(control, value)
    return (f" value={text!r}" if text else "") + _HINTS.get(control.type, "")


def _shown(control: Control, value: Value) -> str:
    text = ", ".join(control.options[each].label for each in value) if isinstance(value, tuple) else str(value)
    text = "•" * len(text) if control.type == "password" else text
    return text if len(text) <= _MAX_VALUE else f"{text[:_MAX_VALUE]}..."


def cleaned_html(page: Page, ids: Mapping[int, int], value_of: ValueOf) -> list[str]:
    """Without scripts, styles, classes, hidden parts and the elements that only lay a page out."""
    lines, open_tags = [f"<title>{_text(page.title)}</title>"], list[str]()
    for node, following in zip(page.nodes, [*page.nodes[1:], None], strict=False):
        depth, tag = following.depth if following else 0, node.tag
        if node.control:
            own = list(_element(node.control, ids[node.control.key], value_of(node.control)))
        elif depth > node.depth:
            own = [f'<{tag} aria-label="{_text(node.name)}">' if node.name else f"<{tag}>"]
            open_tags.append(tag)
        else:
            own = [f'<img alt="{_text(node.name)}">' if tag == "img" else f"<{tag}>{_text(node.name)}</{tag}>"]
        lines += [" " * min(node.depth, _MAX_INDENT) + line for line in own]
        while len(open_tags) > depth:
            lines[-1] += f"</{open_tags.pop()}>"
    return lines


def _element(control: Control, id: int, value: Value) -> Iterator[str]:
    attributes, tag = control.attributes, control.tag
    parts = [f'{tag} bid="{id}"', *(f'{key}="{_text(attributes[key])}"' for key in _KEPT if key in attributes)]
    parts += [flag for flag in _FLAGS if flag in attributes] + ["disabled"] * control.is_disabled
    if tag not in ("input", "select", "textarea"):
        yield f"<{' '.join(parts)}>{_text(control.name)}</{tag}>"
        return
    start = " ".join([*parts, f'aria-label="{_text(control.name)}"'])
    if isinstance(value, tuple):
        yield f"<{start}>"
        for place, each in enumerate(control.options):
            marks = " selected" * (place in value) + " disabled" * each.is_disabled
            yield f" <option{marks}>{_text(each.label)}</option>"
        yield "</select>"
    elif isinstance(value, bool):
        yield f"<{start}{' checked' * value}>"
    else:
        text = _text(_shown(control, value))
        yield f"<{start}>{text}</textarea>" if tag == "textarea" else f'<{start} value="{text}">'


def _text(text: str) -> str:
    safe = escape(text[: _MAX_VALUE + 3], quote=False).replace('"', "&quot;")
    return safe if safe.isprintable() else "".join(each if each.isprintable() else f"&#{ord(each)};" for each in safe)


def windows(lines: Sequence[str]) -> list[str]:
    whole = "\n".join(lines)
    if len(whole) <= WINDOW:
        return [whole]
    parts, size = [list[str]()], 0
    for line in lines:
        if size + len(line) > WINDOW and parts[-1]:
            parts.append([])
            size = 0
        parts[-1].append(line)
        size += len(line) + 1
    return ["\n".join(part) for part in parts]
