import re
import sys
from pathlib import Path
from types import ModuleType

import pytest
from playing import IN_DOCKER, IN_PROCESS

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
BLOCKS = [block for page in PAGES for block in re.findall(r"```python\n(.*?)```", page.read_text("utf-8"), re.DOTALL)]


@pytest.mark.parametrize("block", BLOCKS, ids=range(len(BLOCKS)))
def test_the_code_in_the_docs_runs(block, request):
    if "Sandbox" in block:
        request.getfixturevalue("containers")
    module = sys.modules["docs_block"] = ModuleType("docs_block")  # a task is registered by its module's name
    exec(block, vars(module))


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_to_files_and_headings_that_exist(page):
    def exists(link):
        name, _, anchor = link.partition("#")
        if not (file := page.parent / name if name else page).exists() or not anchor:
            return file.exists()
        headings = re.findall(r"^#+ (.*)", file.read_text("utf-8"), re.MULTILINE)
        return anchor in [re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-") for each in headings]

    links = re.findall(r"\]\((?!http)([^)]+)", page.read_text("utf-8"))
    assert [link for link in links if not exists(link)] == []


@pytest.mark.parametrize("id", IN_PROCESS + IN_DOCKER)
def test_each_task_has_a_page_with_the_same_headings_and_a_real_excerpt(id):
    name = id.removeprefix("Turn/")
    page = (ROOT / "docs" / f"{name.removesuffix('-v0').lower()}.md").read_text("utf-8")
    headings = ["Goal", "Tools", "Observation", "Tasks", "Reward", "Options", "Limits"]
    assert re.findall("^## (.*)", page, re.MULTILINE) == headings
    assert_is_from(name, page.partition("## Observation")[2])


def test_the_readmes_conversation_is_real():
    assert_is_from("Airline-v0", PAGES[0].read_text("utf-8"))


def assert_is_from(name, text):
    excerpt = re.search(r"\n\n```\n(.*?)```", text, re.DOTALL)[1]
    episode = (ROOT / "tests" / "playthroughs" / f"{name}.txt").read_text("utf-8")
    assert [line for line in excerpt.splitlines() if line.removesuffix("...") not in episode] == []
