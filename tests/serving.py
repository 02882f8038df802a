"""A loopback server that speaks the chat completions protocol, and stand-ins for the models behind it."""

import contextlib
import json
import re
import socket
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import count
from typing import NamedTuple

from playing import as_call

from corpus.reading import BUILT_IN, vocabulary_of
from turn_envs import Context, listen
from turn_envs.users.speak.chat import PROMPTS

HANG, CUT = object(), object()
_NAMES = count()


class Http(NamedTuple):
    status: int
    body: object
    headers: tuple = ()


def completion(content, finish_reason="stop", **fields):
    message = {"role": "assistant", "content": content, **fields}
    choice = {"index": 0, "message": message, "finish_reason": finish_reason}
    head = {"id": "c", "object": "chat.completion", "created": 0, "model": "m"}
    usage = {"prompt_tokens": 10, "completion_tokens": 2, "total_tokens": 12}
    return Http(200, head | {"choices": [choice], "usage": usage})


def refusal(status, message, **fields):
    return Http(status, {"error": {"message": message, **fields}})


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.requests.append(request)
        self.server.path = self.path
        self.server.keys.add(self.headers["Authorization"])
        answer = self.server.answer(request)
        if answer is HANG or answer is CUT:
            time.sleep(self.server.hang * (answer is HANG))
            self.wfile.write(b"HTTP/1.1 200 OK\r\nContent-Length: 500\r\n\r\n{")
            self.close_connection = True
            return
        status, body, headers = answer if isinstance(answer, Http) else completion(answer)
        data = json.dumps(body).encode()
        self.send_response(status)
        for header in (("Content-Type", "application/json"), ("Content-Length", len(data)), *headers):
            self.send_header(*header)
        self.end_headers()
        self.wfile.write(data)

    def log_message(self, *arguments):
        pass


class Server(ThreadingHTTPServer):
    """`answer` takes a request, and gives an `Http`, `HANG`, `CUT`, or the content of a message."""

    request_queue_size = 512
    hang = 3.0

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.requests, self.keys, self.answer = [], set(), faithful
        # A port may come round again, and the client remembers what it has learned of an address.
        self.spec = {"model": "m", "base_url": f"http://127.0.0.1:{self.server_port}/{next(_NAMES)}/v1"}

    def say(self, *answers):
        """Give these in turn, and then the last for good."""
        remaining = list(answers)
        self.answer = lambda request: remaining.pop(0) if remaining[1:] else remaining[0]

    def handle_error(self, request, address):
        with contextlib.suppress(ConnectionError):  # the client has given up on a hang
            raise


@contextlib.contextmanager
def serving():
    with Server() as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


@contextlib.contextmanager
def dead_url():
    """A port that is ours, and that nothing listens on."""
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield f"http://127.0.0.1:{held.getsockname()[1]}/v1"


def is_listening(request):
    return "You label a message" in request["messages"][0]["content"]


def is_checking(request):
    return "list the moves that it makes" in request["messages"][0]["content"]


def moves_in(request):
    """The moves that a speaking model is given."""
    listing = request["messages"][-1]["content"].rpartition("[Your moves:\n")[2].partition("]\n\n[Your last")[0]
    return re.split(r"^\d+\. ", listing.removesuffix("]"), flags=re.MULTILINE)[1:]


def reading(*moves):
    """A checking model's reply. Each move is its kind, then any entry, such as "give f1"; or else a dict."""
    named = [
        each if isinstance(each, dict) else dict(zip(("move", "entry"), each.split(), strict=False)) for each in moves
    ]
    return json.dumps({"moves": named})


def _read_recital(request):
    """The reading of a line that only recites its moves."""
    given = json.loads(request["messages"][-1]["content"])
    line, entries = given["user_message"], given["entries"]
    worded = {name: re.fullmatch(r"(.*?[.?!]) \((.*)\)", text, re.DOTALL) for name, text in entries.items()}
    requests = {name: found[2] for name, found in worded.items() if name[0] == "r" and found}
    # Of two requests in the same words, it takes the later.
    conveyed = list({worded[name][1]: name for name in requests if worded[name][1] in line}.values())
    conveyed += [name for name, text in entries.items() if name[0] != "r" and text.partition(" (for r")[0] in line]
    moves = [{"move": {"r": "want", "f": "give", "s": "show"}[name[0]], "entry": name} for name in conveyed]
    for move in moves:
        move["about"] = list(requests)
    for rule in PROMPTS["moves"].values():
        kind = rule.get("reads_as", "want").split()[0]
        found = re.search("(.*)".join(map(re.escape, re.split(r"\{\w+\}", rule["do"]))), line)
        if found and kind not in ("want", "give", "show"):
            moves.append({"move": kind, "about": [name for name, label in requests.items() if label in found[0]]})
    return reading(*moves)


def labels(*acts):
    """A listening model's reply. Each act is its kind with any names, such as "ask email zip", and its quote."""
    return json.dumps(
        {"acts": [{"kind": each.split()[0], "names": each.split()[1:], "quote": quote} for each, quote in acts]}
    )


def faithful(request):
    """A user's model that hears what the built-in listener hears, and says its moves by reciting them."""
    if is_listening(request):
        system, speech = (
            request["messages"][0]["content"],
            json.loads(request["messages"][-1]["content"])["agent_message"],
        )
        vocabulary = next(
            each for each in map(vocabulary_of, BUILT_IN) if all(f"- {name}:" in system for name in each.topics)
        )
        return labels(
            *((" ".join([each.kind, *each.names]), each.quote) for each in listen(speech, Context(vocabulary)))
        )
    if request["messages"][-1]["content"] == "Hello.":  # the client's check on whose fault a refusal is
        return "Hi."
    return _read_recital(request) if is_checking(request) else "hm, " + "".join(moves_in(request))


def replaying(episodes, native=True):
    """An agent's model that plays as in these episodes, which it tells apart by their openings and their results."""

    def told(messages):
        first, *rest = (message for message in messages if message["role"] in ("user", "tool"))
        later = (message["content"] if message["content"][:1] in "{[" else "" for message in rest)
        return first["content"].rpartition("# First message\n\n")[2], *later

    script = {told(each.messages)[: turn + 1]: action for each in episodes for turn, action in enumerate(each.actions)}

    def answer(request):
        turn, action = len(request["messages"]), script[told(request["messages"])]
        if native and (call := as_call(action)):
            function = {"name": call.name, "arguments": json.dumps(call.arguments)}
            return completion(
                None, "tool_calls", tool_calls=[{"id": f"id{turn}", "type": "function", "function": function}]
            )
        return f"<think>Hm.</think>{action}"

    return answer
