"""Threads for envs that wait, on a model or a container."""

import contextvars
import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from typing import Any, TypeVar

T = TypeVar("T")
MAX_THREADS = 1024  # asyncio's own pool has only a few more than there are cores


async def in_thread(function: Callable[..., T], *arguments: Any) -> T:
    import asyncio  # it is slow to import

    context = contextvars.copy_context()
    return await asyncio.wrap_future(pool().submit(context.run, function, *arguments))


def pool() -> ThreadPoolExecutor:
    return _pool_of(os.getpid())


@cache
def _pool_of(process: int) -> ThreadPoolExecutor:
    return ThreadPoolExecutor(MAX_THREADS, "turn-envs")
