"""One match: it keeps a game's transcript, turns and retries, whichever face the game is played through."""

import zlib
from collections.abc import Sequence
from typing import Any

import numpy as np

from turn_envs.core.actions import Action, parse_action
from turn_envs.core.errors import InvalidAction, ToolError
from turn_envs.core.game import Bot, Bots, Game, GameOptions, Outcome
from turn_envs.core.posts import MAX_SPEECH_LENGTH, NARRATOR, Post, audience_of, name_of, narration, speech
from turn_envs.core.streams import Stream
from turn_envs.core.tools import Call, Toolbox, to_json
from turn_envs.core.transcript import Calls, Result, Speech
from turn_envs.envs.calling import MAX_ECHO_LENGTH, call_ids, cut
from turn_envs.envs.games.prompts import PROMPTS, how_to_act
from turn_envs.envs.games.views import messages_of
from turn_envs.envs.prompts import tool_listing

_MAX_IDLE_TICKS = 1000


class Match:
    def __init__(self, game: Game, task_id: str, options: GameOptions, own_seat: int | None = None) -> None:
        self.game, self.task_id, self.options, self._own_seat = game, task_id, options, own_seat
        self.seats = game.seats(options)
        self.transcript: list[Post] = []
        self.due: list[int] = []  # the movers of this tick that have yet to act
        self.turns, self.invalid_actions, self.default_actions = [0] * self.seats, [0] * self.seats, [0] * self.seats
        self.invalid = [""] * self.seats  # what was wrong with each player's latest action
        self.end = ""
        self.truncated = ""  # why, if it was
        self.outcomes: Sequence[Outcome] = ()
        self._last_move = [-1] * self.seats  # its place in the transcript
        self._tries = [0] * self.seats  # the failed ones, in this tick
        self._held: dict[int, Sequence[Post]] = {}  # what each mover of this tick has set off
        self._bots: dict[tuple[int, str], tuple[Bot, str, int]] = {}  # each with its seed and the posts it has seen
        game.news = []
        self.tick()

    def act(self, player: int, sent: object) -> None:
        """Play the action of one of `due`. After the last of them, the tick is resolved."""
        game = self.game
        game.mover, tools = player, game.tools_of(player)
        action = parse_action(sent, tools, game.shorthand)
        self._last_move[player] = len(self.transcript)
        try:
            self._play(player, action, tools)
            self.invalid[player], is_done = "", True
        except (InvalidAction, ToolError) as fault:
            self.invalid[player] = str(fault)
            is_done = self._correct(player, action, str(fault))
        self.turns[player] += 1
        if is_done:
            self.due.remove(player)
            self._held[player], self._tries[player], game.news = game.news, 0, []
        if not self.due:
            self.tick()
        elif self.options.max_turns:
            self._apply_limit()

    def tick(self) -> None:
        """Deliver what the movers did, in the order that the game gave them, and begin the next tick."""
        game, transcript = self.game, self.transcript
        for posts in self._held.values():
            transcript += posts
        movers = () if game.ended else game.advance()
        told, game.news = game.news, []
        transcript += told
        if game.ended:
            self.end, self.due, self.outcomes = game.ended, [], game.outcomes()
            return
        self.due, self._held = list(movers), dict.fromkeys(movers, ())
        prompted = told[-1].audience if told and told[-1].text else 0
        for player in movers:
            if not (prompted >> player & 1 or self._has_news(player)):  # its messages must end with something to answer
                self.tell(player, PROMPTS["your_turn"])
        if self.options.max_turns:
            self._apply_limit()

    def skip_idle_ticks(self) -> None:
        """A tick without movers hides from the parallel face how many players could have moved in it."""
        for _ in range(_MAX_IDLE_TICKS):
            if self.due or self.end:
                return
            self.tick()
        raise RuntimeError(f"{type(self.game).__name__}.advance keeps naming no mover, and never sets ended.")

    def cut_short(self, end: str, why: str) -> None:
        self.end, self.truncated, self.due, self.outcomes = end, why, [], self.game.outcomes()
        self.transcript.append(narration(PROMPTS["truncated"]))

    def tell(self, player: int, text: str) -> None:
        self.transcript.append(narration(text, player))

    def system_prompt(self, player: int) -> str:
        return f"{self.game.instructions(player)}\n\n{how_to_act(self.options.retries, self.options.max_turns)}"

    def observation(self, player: int, since: int | None = None) -> str:
        """What has reached the player from its last move on, or from that place in the transcript. -1 is the start."""
        since = self._last_move[player] if since is None else since
        bit, texts = 1 << player, []
        for post in self.transcript[since if since > 0 else 0 :]:
            if post.audience & bit and post.sender != player and post.text:
                texts.append(post.text)
        news = "\n".join(texts)
        if since >= 0:
            return news
        parts = [self.system_prompt(player), tool_listing(tuple(self.game.tools_of(player).values()), False)]
        return "\n\n".join([*parts, PROMPTS["first_message"], news] if news else parts)

    def messages(self, player: int) -> list[dict[str, Any]]:
        """News joins them when the player is due, so that they are only appended to and their roles alternate."""
        later = messages_of(player, self.transcript, with_news=player in self.due or bool(self.end))
        return [{"role": "system", "content": self.system_prompt(player)}, *later]

    def info(self, player: int, is_last: bool) -> dict[str, Any]:
        info: dict[str, Any] = {"task_id": self.task_id, "turn": self.turns[player], "invalid": self.invalid[player]}
        if not is_last:
            return info
        outcome = self.outcomes[player]
        is_success = outcome.is_success and not self.truncated
        info |= {
            "is_success": is_success,
            "end": self.end,
            "checks": {"success": float(is_success)},
            "failures": [self.truncated, *outcome.failures] if self.truncated else list(outcome.failures),
            "expected": list(outcome.expected),
            "actual": list(outcome.actual),
            "tags": list(outcome.tags),
            "role": outcome.role,
            "team": self.game.team(player),
            "invalid_actions": self.invalid_actions[player],
            "default_actions": self.default_actions[player],
        }
        for key, value in outcome.info.items():
            info[key] = value.copy() if type(value) in (list, dict) else value
        return info

    def reward(self, player: int) -> float:
        return float(self.outcomes[player].reward) if self.end else 0.0

    def bot_action(self, player: int, name: str = "expert", bots: Bots | None = None) -> str:
        """What that bot would do in the player's seat; "" if the player is not due."""
        if player not in self.due:
            return ""
        game, bit = self.game, 1 << player
        if (player, name) not in self._bots:
            seed = f"{game.luck}/{player}/{zlib.crc32(game.instructions(player).encode())}"
            self._bots[player, name] = (bots or game.bots)[name](game.knowledge(player)), seed, 0
        bot, seed, seen = self._bots[player, name]
        for post in self.transcript[seen:]:
            if post.audience & bit and post.fact is not None:
                bot.see(post)
        self._bots[player, name] = bot, seed, len(self.transcript)
        return str(bot.act(Stream(seed, self._moves(player))))

    def random_action(self, player: int, rng: np.random.Generator) -> str:
        return str(self.game.random(player, Stream.drawing_from(rng))) if player in self.due else ""

    def fork(self) -> "Match":
        """Its bots read the transcript anew when they are first asked."""
        fork = object.__new__(Match)
        lists = {name: value.copy() for name, value in vars(self).items() if type(value) is list}
        vars(fork).update(vars(self), **lists, game=self.game.fork(), _held=self._held.copy(), _bots={})
        fork.game.news = []
        return fork

    def seat_of(self, agent: object) -> int:
        names = [name_of(seat) for seat in range(self.seats)]
        if agent not in names:
            raise ValueError(f"There is no agent {agent!r}. The agents are: {', '.join(names)}.")
        return names.index(agent)

    def _play(self, player: int, action: Action, tools: Toolbox) -> None:
        game, calls = self.game, action.calls
        if action.invalid or len(calls) > 1:
            raise InvalidAction(action.invalid or PROMPTS["one_call"].format(count=len(calls)))
        is_cut = False
        if action.text:
            listeners, channel = game.listeners()
            said, is_cut = speech(player, audience_of(listeners) | 1 << player, action.text, channel)
            game.news.append(said)
        move: Speech | Calls
        if calls:
            answer = self._run(calls[0], tools)
            [call_id] = call_ids(action, self.turns[player])
            move = Calls(action.text, (Result(calls[0], call_id, answer, True),))
        else:
            game.speak()
            answer, move = "", Speech(action.text)
        self.transcript.append(Post(NARRATOR, 1 << player, answer, None, move))
        if is_cut:
            game.tell(PROMPTS["cut"].format(length=MAX_SPEECH_LENGTH), player)

    def _run(self, call: Call, tools: Toolbox) -> str:
        name, arguments = self.game.bind(call)
        value = tools[name].function(self.game, **arguments)
        return value if isinstance(value, str) else to_json(value)

    def _correct(self, player: int, action: Action, fault: str) -> bool:
        """Tell the player, and nobody else. Gives whether its tries are used up, and the default was played."""
        self.game.news = []
        self.invalid_actions[player] += 1
        self._tries[player] += 1
        left = self.options.retries + 1 - self._tries[player]
        if left:
            sequel = PROMPTS["try_again"].format(left="1 try" if left == 1 else f"{left} tries")
        else:
            self.default_actions[player] += 1
            sequel = PROMPTS["passed"]
            if call := self.game.default():
                spelled = f"{call.name}({', '.join(map(to_json, call.arguments.values()))})"
                sequel = PROMPTS["defaulted"].format(call=spelled, result=self._run(call, self.game.tools_of(player)))
        answer = f"Error: {cut(fault, MAX_ECHO_LENGTH)} {sequel}"
        ids = call_ids(action, self.turns[player])
        results = tuple(Result(call, id, answer, False) for call, id in zip(action.calls, ids, strict=True))
        echo = cut(action.text, MAX_ECHO_LENGTH)
        move = Calls(echo, results, invalid=True) if results else Speech(echo or "(no reply)")
        self.transcript.append(Post(NARRATOR, 1 << player, answer, None, move))
        return not left

    def _moves(self, player: int) -> int:
        return self.turns[player] - self.invalid_actions[player] + self.default_actions[player]

    def _has_news(self, player: int) -> bool:
        bit, transcript = 1 << player, self.transcript
        for index in range(len(transcript) - 1, self._last_move[player], -1):
            post = transcript[index]
            if post.audience & bit and post.sender != player and post.text:
                return True
        return False

    def _apply_limit(self) -> None:
        """With one seat, all its actions count. With all, retries don't, or a player could void the others' game."""
        limit, seat = self.options.max_turns, self._own_seat
        counts = map(self._moves, self.due) if seat is None else [self.turns[seat]] * (seat in self.due)
        if limit in counts:
            self.cut_short("max_turns", PROMPTS["max_turns"].format(max_turns=limit))
