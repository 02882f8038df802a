import gc
import os
import shutil
import signal
import threading
from pathlib import Path

import pytest
from playing import IN_DOCKER, IN_PROCESS
from serving import serving

from turn_envs import Sandbox
from turn_envs.llm import client
from turn_envs.runs import schedule
from turn_envs.sandbox import engine

os.environ["HF_HUB_OFFLINE"] = "1"  # before datasets is imported, or it would report each load to the hub
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # many tests start a process, and each would compile all anew
if threading.current_thread() is threading.main_thread():  # which an old xdist's worker may not be
    signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job ignores Ctrl-C, as would its children
SHARED_SERVICES = {"containers": "docker", "postgres": "postgres", "real_model": "model"}
DATA = Path(__file__).parents[2] / "shared" / "data"


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Tests that count what a service holds take turns on one worker."""
    for item in items:
        if item.get_closest_marker("slow") and not os.environ.get("TURN_ENVS_TEST_SLOW"):
            item.add_marker(pytest.mark.skip(reason="sweeps many seeds, and needs TURN_ENVS_TEST_SLOW=1"))
        parameters = item.callspec.params.values() if hasattr(item, "callspec") else ()
        texts = [each for each in parameters if type(each) is str]
        groups = [group for fixture, group in SHARED_SERVICES.items() if fixture in item.fixturenames]
        groups += ["docker"] * any(each in IN_DOCKER or "Sandbox" in each for each in texts)
        if groups:
            item.add_marker(pytest.mark.xdist_group(groups[0]))


def outside(name):
    if not (DATA / name).exists():
        pytest.skip(f"needs the outside data in ../shared/data/{name}")
    return DATA / name


@pytest.fixture(scope="session")
def tau2_retail():
    return outside("tau2/domains/retail")


@pytest.fixture(scope="session")
def tau2_airline():
    return outside("tau2/domains/airline")


@pytest.fixture(scope="session")
def tau2_telecom():
    return outside("tau2/domains/telecom")


@pytest.fixture(scope="session")
def agent_messages():
    return outside("agent-messages")


@pytest.fixture
def server(monkeypatch):
    """With the pauses between attempts cut short."""
    monkeypatch.setattr(client, "FIRST_PAUSE", 0.001)
    monkeypatch.setattr(schedule, "PAUSES", (0.01, 0.01))
    with serving() as running:
        yield running


@pytest.fixture
def real_model():
    if not (url := os.environ.get("TURN_ENVS_TEST_MODEL_URL")):
        pytest.skip("needs a model server named in TURN_ENVS_TEST_MODEL_URL")
    return {"model": "smol", "base_url": url, "timeout": 1100}


@pytest.fixture(scope="session")
def sokoban_data():
    return outside("sokoban")


@pytest.fixture(scope="session")
def negotiation_data():
    return outside("negotiation")


@pytest.fixture(scope="session")
def mafia_data():
    return outside("mafia")


@pytest.fixture(scope="session")
def sql_data():
    return outside("sql")


@pytest.fixture
def postgres():
    if not (url := os.environ.get("TURN_ENVS_TEST_POSTGRES_URL")):
        pytest.skip("needs a PostgreSQL server named in TURN_ENVS_TEST_POSTGRES_URL")
    return url


@pytest.fixture(scope="session")
def chromium():
    if not os.environ.get("TURN_ENVS_TEST_CHROMIUM"):
        pytest.skip("needs chromium on the PATH, and TURN_ENVS_TEST_CHROMIUM=1")
    return shutil.which("chromium")


@pytest.fixture
def containers():
    """A function that lists the sandboxes' containers. None may be left after the test."""
    if not os.environ.get("TURN_ENVS_TEST_DOCKER"):
        pytest.skip("needs Docker, and TURN_ENVS_TEST_DOCKER=1")

    def listed():
        with engine.client() as api:
            return api.containers(all=True, filters={"label": engine.LABEL})

    yield listed
    gc.collect()
    assert listed() == []


@pytest.fixture
def warm_pool(containers):
    """For a test that makes many envs, one after another."""
    with Sandbox():
        yield
        gc.collect()


@pytest.fixture(params=IN_PROCESS + IN_DOCKER)
def built_in(request):
    """The id of each task."""
    if request.param in IN_DOCKER:
        request.getfixturevalue("warm_pool")
    return request.param
