"""From HTML to a page. Chromium's live DOM is exported as HTML, and comes this way too."""

import re

from selectolax.lexbor import LexborHTMLParser, LexborNode

from turn_envs.tasks.web.browser.fields import sanitized
from turn_envs.tasks.web.browser.page import LIST_ROLES, TICK_ROLES, Control, Node, Option, Page, Value

_ROLES = {
    **dict.fromkeys(("h1", "h2", "h3", "h4", "h5", "h6"), "heading"),
    **dict.fromkeys(("ul", "ol"), "list"),
    **{tag: tag for tag in ("main", "article", "table", "caption", "form", "dialog")},
    "nav": "navigation",
    "header": "banner",
    "footer": "contentinfo",
    "aside": "complementary",
    "li": "listitem",
    "tr": "row",
    "td": "cell",
    "th": "columnheader",
    "dt": "term",
    "dd": "definition",
    "fieldset": "group",
}
_INPUT_ROLES = {
    **dict.fromkeys(("submit", "button", "reset", "image", "file"), "button"),
    "checkbox": "checkbox",
    "radio": "radio",
    "search": "searchbox",
    "number": "spinbutton",
    "range": "slider",
}
_SCRIPTED_ROLES = ("button", "link", "tab", "menuitem", "switch")
_INLINE = frozenset(
    ["a", "abbr", "b", "code", "em", "i", "mark", "s", "small", "span", "strong", "sub", "sup", "time", "u"]
)
_UNSEEN = frozenset(["script", "style", "template", "noscript", "svg", "iframe", "object", "datalist", "-comment"])
_HIDING_STYLE = re.compile(r"display\s*:\s*none|visibility\s*:\s*hidden")
_CHUNK = re.compile(r"\S.{0,999}(?= |$)|\S.{0,999}")  # so that any page can be shown in parts
_MAX_NAME = 1_000


def parse(html: str, *, is_live: bool = False) -> tuple[Page, dict[int, Value]]:
    """The page and, for an export, the values that its controls have now."""
    document, walker = LexborHTMLParser(html), _Walker(is_live)
    if document.body:
        walker.walk(document.body, 0)
        walker.flush(0)
    walker.finish()
    title, base = document.css_first("title"), document.css_first("base[href]") if "<base" in html else None
    title_text, address = _squeezed(title.text())[:_MAX_NAME] if title else "", base.attributes["href"] if base else ""
    return Page(title_text, walker.nodes, walker.controls, walker.forms, address or ""), walker.values


def _squeezed(text: str) -> str:
    return " ".join(text.split())


class _Walker:
    def __init__(self, is_live: bool) -> None:
        self.is_live = is_live
        self.nodes: list[Node] = []
        self.controls: list[Control] = []
        self.forms: list[dict[str, str]] = []
        self.values: dict[int, Value] = {}
        self.labels: dict[str, str] = {}
        self.text: list[str] = []  # not yet in a node
        self.form: int | None = None
        self.is_hidden = self.is_disabled = self.in_label = False

    def walk(self, parent: LexborNode, depth: int) -> None:
        child = parent.first_child
        while child is not None:
            tag = child.tag or "-comment"
            if tag == "-text":
                if not self.is_hidden:
                    self.text.append(child.text_content or "")
            elif tag not in _UNSEEN:
                attributes = {key: value or "" for key, value in child.attributes.items()}
                if attributes and not self.is_hidden and _hides(tag, attributes):
                    self.is_hidden = True  # its fields are still sent
                    self._element(child, tag, attributes, depth)
                    self.is_hidden = False
                else:
                    self._element(child, tag, attributes, depth)
            child = child.next

    def flush(self, depth: int) -> None:
        if self.text and not self.in_label:
            self.nodes += [
                Node(depth, "p", "StaticText", each) for each in _CHUNK.findall(_squeezed("".join(self.text)))
            ]
            self.text = []

    def finish(self) -> None:
        """What can be known only once the whole document has been read."""
        forms = {form["id"]: place for place, form in enumerate(self.forms) if "id" in form}
        chosen: dict[object, Control] = {}
        for control in self.controls:
            get = control.attributes.get
            if control.tag != "a" and "form" in control.attributes:
                control.form = forms.get(get("form", ""))
            name = get("aria-label") or self.labels.get(get("id", "")) or control.name
            control.name = (name or get("title") or get("placeholder", ""))[:_MAX_NAME]
            if control.type == "radio" and control.default and get("name"):
                chosen.get((control.form, get("name")), control).default = False
                control.default, chosen[control.form, get("name")] = True, control

    def _element(self, node: LexborNode, tag: str, attributes: dict[str, str], depth: int) -> None:
        role = attributes.get("role", "")
        if (
            tag in ("input", "button", "select", "textarea")
            or (tag == "a" and "href" in attributes)
            or role in _SCRIPTED_ROLES
        ):
            self._control(node, tag, attributes, depth)
        elif tag == "label":
            self._label(node, attributes, depth)
        elif tag == "img":
            if attributes.get("alt") and not self.is_hidden:
                self.flush(depth)
                self.nodes.append(Node(depth, tag, "image", attributes["alt"][:_MAX_NAME]))
        elif tag in _INLINE and not role:
            self.walk(node, depth)
        else:
            outer = self.form, self.is_disabled
            if tag == "form":
                self.form = len(self.forms)
                self.forms.append(attributes)
            self.is_disabled |= tag == "fieldset" and "disabled" in attributes
            role = role if role.isalpha() and role not in ("none", "presentation") else _ROLES.get(tag, "")
            self._block(node, tag, role, attributes.get("aria-label", ""), depth)
            self.form, self.is_disabled = outer

    def _block(self, node: LexborNode, tag: str, role: str, name: str, depth: int) -> None:
        self.flush(depth)
        if not role or self.is_hidden or self.in_label:
            self.text.append(" ")
            self.walk(node, depth)
            self.flush(depth)
            return
        own = Node(depth, tag, role, name[:_MAX_NAME])
        self.nodes.append(own)
        place = len(self.nodes)
        self.walk(node, depth + 1)
        self.flush(depth + 1)
        inside = len(self.nodes) - place
        if inside and not name and self.nodes[place].role == "StaticText" and (inside == 1 or tag == "fieldset"):
            own.name = self.nodes.pop(place).name
        elif not inside and tag not in ("td", "th"):
            self.nodes.pop()

    def _label(self, node: LexborNode, attributes: dict[str, str], depth: int) -> None:
        self.flush(depth)
        outer, first = (self.text, self.in_label), len(self.controls)
        self.text, self.in_label = [], True
        self.walk(node, depth)
        text = _squeezed("".join(self.text))
        self.text, self.in_label = outer
        fields = [each for each in self.controls[first:] if each.tag != "a" and each.type != "hidden"]
        if "for" in attributes:
            self.labels.setdefault(attributes["for"], text)
        elif fields:
            fields[0].name = text
        else:
            self.text.append(text)

    def _control(self, node: LexborNode, tag: str, attributes: dict[str, str], depth: int) -> None:
        control = _read_control(node, tag, attributes)
        control.key = int(attributes["data-te-key"]) if self.is_live else len(self.controls)
        if tag != "a":
            control.form, control.is_disabled = self.form, self.is_disabled or "disabled" in attributes
        if self.is_live and (now := attributes.get("data-te-value")) is not None:
            is_list, is_tick = control.role in LIST_ROLES, control.role in TICK_ROLES
            self.values[control.key] = tuple(map(int, now.split())) if is_list else now == "true" if is_tick else now
        self.controls.append(control)
        if not self.is_hidden and control.type != "hidden":
            self.flush(depth)
            self.nodes.append(Node(depth, tag, control.role, "", control))


def _hides(tag: str, attributes: dict[str, str]) -> bool:
    return (
        "hidden" in attributes
        or attributes.get("aria-hidden") == "true"
        or ("style" in attributes and bool(_HIDING_STYLE.search(attributes["style"])))
        or (tag == "dialog" and "open" not in attributes)
    )


def _read_control(node: LexborNode, tag: str, attributes: dict[str, str]) -> Control:
    kind = attributes.get("type", "").lower()
    if tag == "select":
        return _read_select(node, attributes)
    if tag == "textarea":
        return Control(tag, tag, "textbox", "", attributes, node.text())
    if tag == "input":
        role, value = _INPUT_ROLES.get(kind, "textbox"), attributes.get("value", "")
        if role == "button":
            return Control(tag, kind, role, value or attributes.get("alt") or kind.capitalize(), attributes)
        default = "checked" in attributes if role in TICK_ROLES else sanitized(kind, value, attributes)
        return Control(tag, kind or "text", role, "", attributes, default)
    name = _squeezed(node.text()) or " ".join(each.attributes.get("alt") or "" for each in node.css("img"))
    if tag == "button":
        return Control(tag, kind if kind in ("button", "reset") else "submit", "button", name, attributes)
    return Control(tag, "", "link" if "href" in attributes else attributes["role"], name, attributes)


def _read_select(node: LexborNode, attributes: dict[str, str]) -> Control:
    options, selected = [], []
    for place, each in enumerate(node.css("option")):
        own, text, group = each.attributes, _squeezed(each.text()), each.parent
        is_disabled = "disabled" in own or bool(group and group.tag == "optgroup" and "disabled" in group.attributes)
        options.append(Option(own["value"] or "" if "value" in own else text, own.get("label") or text, is_disabled))
        selected += [place] * ("selected" in own)
    if "multiple" in attributes:
        return Control("select", "select", "listbox", "", attributes, tuple(selected), options=options)
    enabled = [
        place for place, each in enumerate(options) if not each.is_disabled and attributes.get("size", "1") == "1"
    ]
    return Control("select", "select", "combobox", "", attributes, tuple(selected[-1:] or enabled[:1]), options=options)
