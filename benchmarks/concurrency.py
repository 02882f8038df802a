"""Concurrency

One process plays 512 Retail episodes of up to ten turns, 256 at once, into a file, against a loopback server that
answers in one second. The ideal is 256 requests a second, by the wall clock, and the time includes starting up.
Above about 3 ms a request the process is short of CPU, of which about four fifths goes to the openai SDK.
"""

import asyncio
import json
import multiprocessing
import re
import socket
import tempfile
import time
from pathlib import Path

import turn_envs
from benchmarks.measuring import (
    at_least,
    duration,
    table,
)

CONCURRENCY, LATENCY, TURNS, WAVES, TARGET = 256, 1.0, 10, 2, 0.8
SPEECH = ["What is your email?", "What is your name?", "What is your zip code?", "Which order is it?", "One moment."]
CALL = {"id": "a", "type": "function", "function": {"name": "list_all_product_types", "arguments": "{}"}}


def answer(request):
    turn = sum(message["role"] == "assistant" for message in request["messages"])
    if "tools" in request:
        return {"content": SPEECH[turn // 2]} if turn % 2 else {"content": None, "tool_calls": [CALL]}
    if "response_format" in request:
        return {"content": '{"asks": [], "statements": []}'}
    return {"content": re.search(r"decided to say: (.*)", request["messages"][-1]["content"])[1]}


def serve(listener, requests):
    async def converse(reader, writer):
        while head := await reader.readline():
            head += await reader.readuntil(b"\r\n\r\n")
            body = await reader.readexactly(int(re.search(rb"(?i)content-length: (\d+)", head)[1]))
            due = time.monotonic() + LATENCY
            reply = json.dumps({"choices": [{"message": answer(json.loads(body)), "finish_reason": "stop"}]}).encode()
            requests.value += 1
            await asyncio.sleep(due - time.monotonic())
            writer.write(b"HTTP/1.1 200 OK\r\nContent-Length: %d\r\n\r\n%s" % (len(reply), reply))

    async def forever():
        await (await asyncio.start_server(converse, sock=listener, backlog=1024)).serve_forever()

    asyncio.run(forever())


def measure(data):
    listener, requests = socket.create_server(("127.0.0.1", 0), backlog=1024), multiprocessing.Value("i")
    server = multiprocessing.Process(target=serve, args=(listener, requests), daemon=True)
    server.start()
    spec = {"model": "m", "base_url": f"http://127.0.0.1:{listener.getsockname()[1]}/v1"}
    rows = []
    for name, user in (("The agent", "scripted"), ("The agent and the user", spec)):
        requests.value, start, cpu = 0, time.monotonic(), time.process_time()
        with tempfile.TemporaryDirectory() as folder:
            settings = {"episodes": WAVES * CONCURRENCY, "concurrency": CONCURRENCY, "out": Path(folder) / "run.jsonl"}
            turn_envs.run("Turn/Retail-v0", spec, user=user, max_turns=TURNS, **settings)
        share = requests.value * LATENCY / CONCURRENCY / (time.monotonic() - start)
        rows.append(
            (name, duration((time.process_time() - cpu) / requests.value), *at_least(100 * share, 100 * TARGET))
        )
    server.terminate()
    yield table(["Served", "CPU for a request", "% of the ideal rate", "Target"], rows)
