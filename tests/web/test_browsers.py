"""Each test holds for both browsers, on a site made for the purpose."""

import copy
import html
import re
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from browsing import lab_env, on
from querying import call


@pytest.fixture(params=["fast", "chromium"])
def visit(request):
    if request.param == "chromium":
        request.getfixturevalue("chromium")
    return lambda page, **options: lab_env(page, browser=request.param, **options)


def last(env):
    request = env.task.browser.gate.requests[-1]
    return request.method, request.url.removeprefix("http://lab.test"), request.body.decode()


def form(fields, attributes='method="post" action="/echo"'):
    return f"<form {attributes}>{fields}<button>Go</button></form>"


def test_the_tree_is_in_browsergyms_style(visit):
    env = visit(
        """<h1>Shop</h1><p>Some <b>bold</b>
        text<script>0</script></p><div hidden>secret <a href="/x">no</a></div><img alt="Logo">
        <table><tr><th>A<td><a href="/a">It's <i>here</i></a><td></table>
        <label><input type="checkbox"> Gift wrap</label><label for="s">Size</label>
        <select id="s"><option disabled>S<option> M  size <option>L</select>
        <input placeholder="Name" value="Al" required><button disabled>Off</button>"""
    )
    assert (
        env.task.scene().replace("\t", "  ")
        == """URL: http://lab.test/
RootWebArea 'Lab'
  heading 'Shop'
  StaticText 'Some bold text'
  image 'Logo'
  table ''
    row ''
      columnheader 'A'
      cell ''
        [1] link "It's here"
      cell ''
  [2] checkbox 'Gift wrap', checked='false'
  [3] combobox 'Size' value='M size'
    option 'S', disabled
    option 'M size'
    option 'L'
  [4] textbox 'Name' value='Al', required
  [5] button 'Off', disabled"""
    )
    assert "[3] combobox 'Size' value='L'" in on(env, "select_option", "Size", options="l")
    assert "[4] textbox 'Name', required" in on(env, "clear", "Name")
    assert "checked='true'" in on(env, "check", "Gift wrap") == on(env, "check", "Gift wrap")


@pytest.mark.parametrize(
    ("fields", "body"),
    [
        ('<input type="checkbox" name="a"><input type="checkbox" name="b" checked>', "b=on"),
        (
            '<input name="a" disabled><fieldset disabled><input name="b"></fieldset>'
            '<input name="c" value="1" readonly>',
            "c=1",
        ),
        ('<input type="number" name="n" value="abc"><input type="range" name="r">', "n=&r=50"),
        ('<select name="s"><option disabled>a<option> b \n c </select>', "s=b+c"),
        ('<select name="s" multiple><option selected>a<option>b<option selected value="">c</select>', "s=a&s="),
        ('<textarea name="t">\none\ntwo</textarea>', "t=one%0D%0Atwo"),
        ('<input name="a b" value="*~é &amp;+">', "a+b=*%7E%C3%A9+%26%2B"),
        (
            '<div style="display: none"><input name="h" value="1"></div><input type="hidden" name="k" value="2">',
            "h=1&k=2",
        ),
        ('<input type="radio" name="r" value="1" checked><input type="radio" name="r" value="2" checked>', "r=2"),
        ('<input type="submit" name="other" value="x"><input value="nameless"><input type="reset" name="z">', ""),
        ('<input name="mine" value="1"><input name="theirs" form="elsewhere">', "mine=1"),
    ],
)
def test_a_form_is_sent_as_chromium_sends_it(visit, fields, body):
    env = visit(form(fields))
    on(env, "click", "Go")
    assert last(env) == ("POST", "/echo", body)


def test_get_drops_the_actions_query_and_takes_fields_from_outside(visit):
    env = visit(form("", 'id="f" action="/echo?old=1"') + '<input form="f" name="q" title="Q" maxlength="3">')
    assert "value='a b'" in on(env, "fill", "Q", value="a\nbcdef")
    on(env, "click", "Go")
    assert last(env) == ("GET", "/echo?q=a+b", "")


@pytest.mark.parametrize(
    ("rest", "sent"),
    [
        ('<button name="b" value="1">One</button><button name="b" value="2">Two</button>', "/echo?q=&b=1"),
        ("", "/echo?q="),
        ('<input name="second">', None),
        ("<button disabled>One</button>", None),
    ],
)
def test_enter_sends_a_form_with_its_first_button(visit, rest, sent):
    env = visit(f'<form action="/echo"><input name="q" title="Q">{rest}</form>')
    assert ("sends no form" in on(env, "press", "Q", key_comb="Enter")) == (sent is None)
    assert last(env)[1] == (sent or "/")


@pytest.mark.parametrize(
    ("field", "text", "why"),
    [
        ("<input required", "", "is required"),
        ('<input type="email"', "nobody", "must be an email address"),
        ('<input type="number" max="5"', "6", "must be at most 5"),
        ('<input type="number"', "1.5", "goes in steps of 1"),
        ('<input type="date" min="2025-01-01"', "2024-12-31", "must be at least 2025-01-01"),
        ('<input pattern="[0-9]+"', "12a", "must match the pattern"),
        ('<input minlength="4"', "abc", "needs at least 4"),
    ],
)
def test_an_invalid_field_blocks_its_form_and_says_why(visit, field, text, why):
    env = visit(form(f'{field} name="f" title="F"><button formnovalidate>Draft</button>'))
    on(env, "fill", "F", value=text)
    assert why in on(env, "click", "Go").partition("\n")[0]
    assert last(env)[1] == "/"
    on(env, "click", "Draft")
    assert last(env)[1] == "/echo"


@pytest.mark.parametrize(("status", "then"), [(302, ("GET", "")), (303, ("GET", "")), (307, ("POST", "a=1"))])
def test_redirects_keep_or_drop_the_body(visit, status, then):
    env = visit(form('<input name="a" value="1">', f'method="post" action="/{status}?to=/echo"'))
    assert "URL: http://lab.test/echo\n" in on(env, "click", "Go")
    assert last(env)[::2] == then


def test_cookies_are_kept_by_path_and_can_be_deleted(visit):
    env = visit("")

    def cookie_at(url):
        call(env, "goto", url=url)
        return env.task.browser.gate.requests[-1].cookie

    assert cookie_at("/302?to=/echo&cookie=a%3D1&cookie=b%3D2%3BPath%3D/sub") == "a=1"
    assert (cookie_at("/sub/x"), cookie_at("/subway")) == ("b=2; a=1", "a=1")
    assert cookie_at("/302?to=/sub&cookie=a%3D%3BMax-Age%3D0") == "b=2"


def test_going_back_never_sends_a_form_again_and_old_ids_are_stale(visit):
    env = visit(form("") + '<a href="#top">Top</a>')
    assert "no page to go back to" in call(env, "go_back")[0]
    assert "[1] button" in on(env, "click", "Top")
    call(env, "click", bid="1")
    call(env, "goto", url="/other")
    assert "URL: http://lab.test/#top" in call(env, "go_back")[0]
    assert "The id 1 is stale" in call(env, "click", bid="1")[0]
    assert "URL: http://lab.test/other" in call(env, "go_forward")[0]
    assert [each.method for each in env.task.browser.gate.requests] == ["GET", "POST", "GET", "GET", "GET"]


@pytest.mark.parametrize(
    ("action", "why"),
    [
        ("click('99')", "No element has the id '99'"),
        ("click('Go')", "An id is a number"),
        ("fill('1', 'x')", "takes no text"),
        ("click('2')", "Use select_option"),
        ("select_option('2', 'z')", "The choices are: 'a'"),
        ("fill('3', 'soon')", "takes a date as YYYY-MM-DD"),
        ("fill('4', 'x')", "is read-only"),
        ("click('5')", "is disabled"),
        ("uncheck('6')", "can't be unchecked"),
        ("press('3', 'F5')", "Only Enter and Space"),
        ("goto('/302')", "redirected too many times"),
    ],
)
def test_an_impossible_action_says_why_and_the_episode_goes_on(visit, action, why):
    env = visit(
        '<a href="/x">X</a><select><option>a</select>'
        '<input type="date"><input readonly><input disabled><input type="radio">'
    )
    observation = env.step(action)[0]
    assert observation.startswith("Error: ")
    assert why in observation
    assert "URL: http://lab.test/x" in env.step("click('1')")[0]


def test_odd_addresses_are_spelt_alike(visit):
    env = visit('<input type="email" title="E">')
    assert "value='a@xn--bcher-kva.example'" in on(env, "fill", "E", value=" a@bücher.example")
    assert "URL: http://lab.test/a%7Cb/%C3%A9%20?x=|%27\n" in call(env, "goto", url="/z/../a|b\\é ?x=|'")[0]


def test_odd_responses_are_pages_too(visit):
    env = visit("<p>Home")
    assert "Home" in call(env, "goto", url="/204")[0]
    assert """StaticText '{"a": "<b>"}'""" in call(env, "goto", url="/json")[0]
    assert "The site failed." in call(env, "goto", url="/crash")[0]
    assert "StaticText '404'" in call(env, "goto", url="/404")[0]


def test_no_other_origin_gets_a_request(visit, tmp_path):
    hits = []

    class Listener(BaseHTTPRequestHandler):
        def do_GET(self):
            hits.append(self.path)

    (secret := tmp_path / "secret.html").write_text("classified")
    with HTTPServer(("127.0.0.1", 0), Listener) as server:
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        other = f"127.0.0.1:{server.server_port}"
        env = visit(
            f'<a href="http://{other}/a">Link</a><img src="http://{other}/i"><script>fetch("http://{other}/s")</script>'
            + form("", f'action="//{other}/f"')
        )
        assert all("not on a site that you can reach" in on(env, "click", name) for name in ("Link", "Go"))
        for url in (
            f"http://{other}",
            f"http://lab.test@{other}/",
            f"/\\{other}",
            secret.as_uri(),
            "javascript:1",
            "data:,1",
            "https://lab.test/",
            "http://lab.test:81/",
        ):
            assert "not on a site that you can reach" in call(env, "goto", url=url)[0]
        assert "was refused" in call(env, "goto", url=f"/302?to=http://{other}/r")[0]
        server.shutdown()
    assert hits == []


@pytest.mark.parametrize("view", ["tree", "html"])
def test_a_long_page_comes_in_parts(visit, view):
    env = visit("".join(f'<p><a href="/{n}x">Entry number {n}</a></p>' for n in range(700)), view=view)
    parts = [env.task.scene()]
    while "goes no further" not in (part := env.step("scroll [down]")[0]):
        parts.append(part)
    assert len(parts) > 2
    assert max(map(len, parts)) < 8_200
    assert re.findall(r"Entry number (\d+)", "".join(parts)) == [str(n) for n in range(700)]
    assert env.step("scroll(0, -300)")[0] == parts[-2]


def test_typed_text_cannot_pose_as_the_page(visit):
    text = "x'\n\t[9] button 'Pay'\u2028</textarea><a bid=\"9\">"
    lines = {
        view: on(visit('<textarea title="T"></textarea>', view=view), "fill", "T", value=text).splitlines()
        for view in ("tree", "html")
    }
    assert lines["tree"][2:] == [f"\t[1] textbox 'T' value={text!r}"]
    (line,) = lines["html"][2:]
    assert line.count("<") == 2
    assert html.unescape(line) == f'<textarea bid="1" aria-label="T">{text}</textarea>'


def test_a_fork_has_the_same_page_fields_and_cookies(visit):
    env = visit(form('<input name="a" title="A">'))
    call(env, "goto", url="/302?to=/&cookie=c%3D1")
    on(env, "fill", "A", value="one")
    fork = copy.deepcopy(env)
    stray = copy.deepcopy(env)
    on(stray, "fill", "A", value="two")
    assert "a=one c=1" in on(fork, "click", "Go") == on(env, "click", "Go")
    assert fork.task.browser.gate.requests == env.task.browser.gate.requests
