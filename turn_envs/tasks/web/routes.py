"""The way to do a request: links to follow and forms to send, each of which a page shows."""

from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple
from urllib.parse import parse_qsl

from turn_envs.tasks.web.effects import Effect
from turn_envs.tasks.web.sites.blocks import url

Values = Mapping[str, str | Sequence[str]]


class Hop(NamedTuple):
    """A link, or with `fields` a form."""

    path: str
    fields: Values | None = None


class Leg(NamedTuple):
    """From a site's first page. It is done once any of `until` is met or, with none, once its last page was seen."""

    site: str
    hops: Sequence[Hop]
    until: Sequence[Effect] = ()

    def then(self, *hops: Hop | str, until: Sequence[Effect] = ()) -> "Leg":
        return Leg(self.site, [*self.hops, *(Hop(hop) if isinstance(hop, str) else hop for hop in hops)], until)

    def sending(self, path: str, fields: Values, *until: Effect) -> "Leg":
        return self.then(Hop(path, fields), until=until)

    @property
    def end(self) -> str:
        path, fields = self.hops[-1]
        return page_key(f"http://{self.site}{url(path, fields or {})}")


@lru_cache(maxsize=4096)
def page_key(address: str) -> str:
    """The same for any two addresses of one page."""
    path, _, query = address.partition("#")[0].partition("?")
    return url(path, dict(sorted(pair for pair in parse_qsl(query) if pair != ("page", "1"))))
