"""The HTML report, in Chromium."""

import pytest
from gaming import MAFIA
from playing import RETAIL
from playwright.sync_api import sync_playwright

import turn_envs
from turn_envs.runs.report.page import write_report

HOSTILE = (
    '</p></script><script>document.title="owned"</script><img src=x onerror="document.title=\'owned\'"> {{ 7*7 }} &lt;'
)
QUIET = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-quic",
    "--no-first-run",
]


def careless(env, observation):
    """It loses the odd seeds, with markup in its speech, its calls, their results and the failures."""
    if env.np_random_seed % 2 == 0:
        return env.expert_action()
    stray = turn_envs.Call("get_order_details", {"order_id": env.task.case.due[0].record_id or HOSTILE})
    script = [HOSTILE, f"{HOSTILE}{turn_envs.Call('calculate', {'expression': HOSTILE})}", str(stray)]
    return [*script, f"transfer_to_human_agents({HOSTILE!r})"][env.episode.turn]


@pytest.fixture(scope="module")
def browser(chromium):
    with sync_playwright() as playwright, playwright.chromium.launch(executable_path=chromium, args=QUIET) as launched:
        yield launched


@pytest.fixture(scope="module")
def report(browser, tmp_path_factory):
    folder = tmp_path_factory.mktemp("report")
    result = turn_envs.run(RETAIL, careless, episodes=10, repeats=2, out=folder / "run.jsonl")
    write_report(folder / "run.jsonl", folder / "run.html")
    return browser, (folder / "run.html").as_uri(), result.episodes


@pytest.fixture
def page(report):
    browser, url, _ = report
    with browser.new_page() as opened:
        events = []
        opened.on("request", lambda request: events.append(request.url))
        opened.on("console", lambda message: events.append(message.text))
        opened.on("pageerror", lambda event: events.append(event))
        opened.goto(url)
        yield opened
        assert events == [url]


def test_it_has_the_summary_and_its_plots(page):
    text = page.inner_text("#summary")
    assert "50.0% (10 of 20 episodes), 95% interval 23.7% to 76.3%" in text
    assert all(word in text for word in ("Protocol", "Judge", "Split", "pass^k", "get_order_details(…) came before"))
    assert page.locator("svg circle").count() == 4
    assert page.locator("svg rect.won").evaluate_all("bars => Math.max(...bars.map(bar => bar.getBBox().height))") > 0


def test_conversations_are_filtered_by_outcome_tag_and_text(page, report):
    def shown():
        return page.locator(".episode:visible").count()

    assert shown() == 20
    page.select_option("#outcome", "failure")
    assert shown() == 10
    page.select_option("#tag", "cancel")
    wanted = sum("cancel" in each.info["tags"] and not each.info["is_success"] for each in report[2])
    assert 0 < shown() == wanted < 10
    assert page.inner_text("#shown") == f"{wanted} of 20 episodes"
    page.fill("#search", "no such words")
    assert shown() == 0


def test_calls_are_folded_and_a_failure_has_expected_beside_actual(page, report):
    page.click("#seed-1-0 > summary")
    result = page.locator("#seed-1-0 .call pre").first
    assert not result.is_visible()
    page.locator("#seed-1-0 .call summary").first.click()
    assert result.inner_text().startswith("Error:")
    expected, actual = page.locator("#seed-1-0 .expected"), page.locator("#seed-1-0 .actual")
    assert report[2][2].info["expected"][0] in expected.inner_text()
    assert "transferred to a human" in actual.inner_text()
    assert expected.bounding_box()["y"] == actual.bounding_box()["y"]


def test_what_a_model_wrote_stays_text(page):
    page.click("#seed-1-0 > summary")
    assert page.locator("#seed-1-0 .agent p, #seed-1-0 .aside p").all_inner_texts() == [HOSTILE, HOSTILE]
    assert (page.locator("img").count(), page.locator("script").count()) == (0, 1)
    assert "owned" not in page.title()


def test_it_fits_a_phone(page):
    page.set_viewport_size({"width": 380, "height": 700})
    page.click("#seed-1-0 > summary")
    assert page.evaluate("document.documentElement.scrollWidth") <= 380


def heckler(seat, observation):
    return f"{HOSTILE}\n{seat.expert_action()}"


def test_a_tournament_has_ratings_cross_play_and_transcripts_that_stay_text(browser, tmp_path):
    standings = turn_envs.tournament(MAFIA, [heckler, "random"], episodes=3, out=tmp_path / "games.jsonl").standings
    name = next(name for name in standings.ratings if name != "random")
    with browser.new_page(viewport={"width": 380, "height": 700}) as page:
        page.goto(write_report(tmp_path / "games.jsonl").as_uri())
        assert f"{standings.ratings['random'].mu:.1f}" in page.inner_text("#ratings")
        rewards = [
            reward for table in standings.cross_play.values() for row in table.values() for reward in row.values()
        ]
        assert page.locator("#cross-play td[style]").all_inner_texts() == [f"{reward:.2f}" for reward in rewards]
        page.select_option("#tag", f"{name} as mafia")
        assert page.locator(".episode:visible").count() == 6
        page.click("#seed-0-0 > summary")
        assert 'document.title="owned"' in page.inner_text("#seed-0-0")
        assert (page.locator("img").count(), page.locator("script").count()) == (0, 1)
        assert page.evaluate("document.documentElement.scrollWidth") <= 380
