from pathlib import Path

import pytest

DATA = Path(__file__).parents[2] / "shared" / "data"


def outside(name):
    if not (DATA / name).exists():
        pytest.skip(f"needs the outside data in ../shared/data/{name}")
    return DATA / name


@pytest.fixture(scope="session")
def tau2_retail():
    return outside("tau2/domains/retail")


@pytest.fixture(scope="session")
def agent_messages():
    return outside("agent-messages")
