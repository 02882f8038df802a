"""How the user refers to its requests: in as few words as leave no doubt."""

from collections.abc import Callable, Sequence
from operator import attrgetter

from turn_envs.core.lists import listed
from turn_envs.users.goal import Request


class References:
    """Those of one message. `in_play` are the requests that could be meant."""

    def __init__(self, in_play: Sequence[Request]) -> None:
        self.in_play = in_play
        self._named: list[Request] = []

    def needs_no_name(self, requests: Sequence[Request]) -> bool:
        """Whether "it" or "that" will do."""
        return list(requests) == list(self.in_play[:1]) == list(self.in_play)

    def deeds(self, requests: Sequence[Request]) -> str:
        """For what is to be done, as in "go ahead with the return"."""
        return listed([self._shortest(request, attrgetter("noun")) for request in requests])

    def things(self, requests: Sequence[Request]) -> str:
        """For what a fact belongs to, as in "for the blender order" or "for the other one"."""
        earlier, self._named = self._named, [*self._named, *requests]
        if len(self.in_play) == 2 and all(request in self.in_play for request in self._named):
            if len(requests) == 2:
                return "both"
            if len(earlier) == 1 and earlier[0] is not requests[0]:
                return "the other one"
        return listed([self._shortest(request, attrgetter("thing"), attrgetter("noun")) for request in requests])

    def _shortest(self, request: Request, *ways: Callable[[Request], str]) -> str:
        others = [each for each in self.in_play if each is not request and each not in request.successors]
        unique = (name for way in ways if (name := way(request)) and all(way(each) != name for each in others))
        return next(unique, request.label)
