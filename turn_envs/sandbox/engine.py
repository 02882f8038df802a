"""Reaching Docker, and having the image."""

import contextlib
import hashlib
import os
import sys
import threading
import time
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Any

import docker
from docker.errors import DockerException, ImageNotFound

from turn_envs.core.errors import InfrastructureError

LABEL = "turn-envs.sandbox"
_PACKAGED = Path(__file__).with_name("inside")
INSIDE = _PACKAGED if _PACKAGED.exists() else Path(__file__).parents[2] / "sandbox"  # in a wheel, or in a clone
_BASE = "python:3.12-slim"
_GRACE = 120  # seconds for which a container may be created and not yet started
_building = threading.Lock()


@contextlib.contextmanager
def outages() -> Iterator[None]:
    try:
        yield
    except (DockerException, OSError) as error:
        raise InfrastructureError(f"Docker failed: {error}") from None


@contextlib.contextmanager
def client() -> Iterator[Any]:
    """One for each use, so that no connection stays open or is shared with a forked process."""
    try:
        api = docker.from_env().api
    except DockerException as error:
        raise InfrastructureError(
            "A sandbox needs Docker, and none answers. Install Docker Engine or Docker Desktop and start it, or point "
            f"DOCKER_HOST at one. The cause: {error}"
        ) from None
    with contextlib.closing(api), outages():
        yield api


def ready_image(image: str | None) -> str:
    """Its name, once it has been pulled or, for the default, built."""
    with _building:
        return _ready(image, os.environ.get("TURN_ENVS_BASE_IMAGE") or _BASE, os.environ.get("DOCKER_HOST"))


@cache
def _ready(image: str | None, base: str, host: str | None) -> str:
    recipe = base.encode() + (INSIDE / "Dockerfile").read_bytes()
    name = image or f"turn-envs-sandbox:{hashlib.sha256(recipe).hexdigest()[:12]}"
    with client() as api:
        _sweep(api)
        try:
            api.inspect_image(name)
            return name
        except ImageNotFound:
            print(f"turn-envs: {'pulling' if image else 'building'} {name}. This happens once.", file=sys.stderr)
        if image:
            steps = api.pull(image, stream=True, decode=True)
        else:
            steps = api.build(
                str(INSIDE), name, buildargs={"BASE": base}, network_mode="none", forcerm=True, decode=True
            )
        for step in steps:
            if "error" in step:
                raise InfrastructureError(f"The sandbox's image {image or base} could not be had: {step['error']}")
            if not step.get("progressDetail") and (text := (step.get("stream") or step.get("status", "")).strip()):
                print(f"  {text}", file=sys.stderr)
    return name


def _sweep(api: Any) -> None:
    """A container ends with its owner's connection, unless the owner was killed before it could start it."""
    for each in api.containers(all=True, filters={"label": LABEL, "status": "created"}):
        if each["Created"] < time.time() - _GRACE:
            with contextlib.suppress(DockerException):
                api.remove_container(each["Id"], v=True, force=True)
