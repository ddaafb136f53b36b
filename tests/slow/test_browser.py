"""The real Neo4j Browser, used with keys and clicks. test_guide.py runs every question's Cypher."""

import re
from dataclasses import dataclass, field
from urllib.parse import urlsplit
from urllib.request import ProxyHandler, build_opener
from zipfile import ZipFile

import pytest
from playwright.sync_api import Page, expect

import overlace as ol
from overlace.browser import pasteable, style_rules
from overlace.cypher import saved_queries
from tests.browsers import PROGRAMS, new_page
from tests.servers import cypher, local_server, wipe
from tests.support import two_mode

PATIENCE = 60_000  # milliseconds
ODD = 'Ann "Annie" O\'Hara; \\u0022 // \\'
DROP = """([name, bytes]) => {
    const dataTransfer = new DataTransfer()
    dataTransfer.items.add(new File([new Uint8Array(bytes)], name))
    const drop = new DragEvent('drop', {bubbles: true, cancelable: true, dataTransfer})
    document.querySelector('.filedrop').dispatchEvent(drop)
}"""


@dataclass
class Browser:
    page: Page
    requests: list = field(default_factory=list)
    sockets: list = field(default_factory=list)

    def log_in(self, address, host="127.0.0.1"):
        self.page.goto(address.browser_url.replace("127.0.0.1", host))
        self.page.get_by_test_id("password").click()
        self.page.keyboard.type(address.password)
        self.page.get_by_test_id("connect").click()

    def reload(self):
        self.page.reload()
        self.page.get_by_text("More boxes").wait_for()

    def frame_after(self, action, sign):
        """The frame that an action opens, once it shows this text."""
        frames = self.page.get_by_test_id("frame")
        self.run(":clear")
        expect(frames).to_have_count(0, timeout=PATIENCE)
        action()
        contents = frames.first.get_by_test_id("frameContents")
        expect(frames.first).to_contain_text(re.compile(f"{sign}|ERROR"), timeout=PATIENCE)
        assert "ERROR" not in contents.inner_text()
        return frames.first

    def run(self, text):
        self.page.locator("#monaco-main-editor").click()
        self.page.keyboard.insert_text(text)
        self.page.get_by_test_id("editor-Run").click()

    def question(self, name):
        return self.page.locator("pre.runnable", has_text=saved_queries()[name].question)

    def play(self, name, sign="Started streaming"):
        if not self.question(name).is_visible():
            self.page.locator("summary", has_text=saved_queries()[name].topic).click()
        return self.frame_after(self.question(name).locator("i").click, sign)

    def fill(self, box, text):
        self.page.get_by_label(box, exact=True).click()
        self.page.keyboard.press("ControlOrMeta+a")
        self.page.keyboard.press("Backspace")
        self.page.keyboard.type(text)

    def about(self, name):
        """The first cell of a question's answer."""
        return self.play(name).locator("td").nth(1)

    def colours(self, query):
        frame = self.frame_after(lambda: self.run(query), "Overview")
        circles = frame.locator("g.node circle.b-outline")
        expect(circles.first).to_be_visible(timeout=PATIENCE)
        return {circle.get_attribute("fill") for circle in circles.all()}


@pytest.fixture(scope="module")
def local(server, tmp_path_factory):
    """The tests' own server, or a local one if that is in a container."""
    found = server.local or local_server(tmp_path_factory.mktemp("browsed"))
    with ol.connect(found) as db:
        wipe(db)
        db.endpoint.publish_guide()
    yield found
    if not server.local:
        found.stop()


@pytest.fixture(scope="module", params=PROGRAMS)
def browser(request, local, karate, netscience):
    """Logged in. The first browser finds an empty database, and reloads once that is filled."""
    with ol.connect(local) as db, new_page(request.param, 1400, 1000) as page:
        page.set_default_timeout(PATIENCE)
        seen = Browser(page)
        page.on("request", lambda request: seen.requests.append(request))
        page.on("websocket", lambda socket: seen.sockets.append(socket.url))
        seen.log_in(local.address())
        if "karate" not in db:
            page.get_by_text("Nothing is stored yet").wait_for()
            assert "ERROR" not in page.locator("body").inner_text()
            db.analyze(karate, "karate", k=1)
            db.analyze(netscience, "science")
            db.save(two_mode({"chess": [ODD, "Bo"]}), "clubs")
            db.analyze(karate, "secret-club")
            db.analyze("secret-club", kind="clusters")
            db.endpoint.publish_guide()
            cypher(db, "CREATE (:Mine), (:Yours), (:Theirs), (:Ours)")
            page.reload()
        page.get_by_text("More boxes").wait_for()
        yield seen


@pytest.fixture
def boxes(browser):
    """Empties the boxes after a test that types into them."""
    yield
    for box in ("Network", "Entity", "Group"):
        browser.fill(box, "")


chromium_only = pytest.mark.parametrize("browser", ["chromium"], indirect=True)


def test_the_guide_leads_with_a_few_questions_and_a_legend(browser):
    assert browser.page.locator("pre.runnable:visible").count() == 10
    for name in ("regions", "levels_of", "bridges", "reasons", "changes"):
        expect(browser.question(name)).to_be_in_viewport()
    assert browser.question("parts").inner_text().endswith("[Network, Group]")
    legend = browser.page.locator("details", has_text="Legend")
    legend.locator("summary").click()
    for words in ("An entity: a person", "rank: the place", "lead: whether", "is the most linked"):
        expect(legend.get_by_text(words)).to_be_visible()
    legend.locator("summary").click()
    expect(browser.question("clusters")).to_have_count(1)
    expect(browser.question("graphlets")).to_have_count(0)
    expect(browser.about("bridges")).to_contain_text("In secret-club")


def test_what_is_typed_is_answered_for_or_corrected(browser):
    """test_guide.py has the other mistakes, which reach the server in the same way."""
    for network, entity, about in [
        ("", '"JEONG, H"', "In science, entity “JEONG, H”"),
        ("karate", "JEONG, H", "karate has no entity “JEONG, H”. There is one in science."),
        ("", ODD, "In clubs, entity “Ann "),
        ("", "", "In secret-club, entity “33”"),
    ]:
        browser.fill("Network", network)
        browser.fill("Entity", entity)
        expect(browser.about("groups_of")).to_contain_text(about)


@chromium_only
def test_a_name_is_pasted_with_the_mouse_and_outlasts_the_sidebar(browser, boxes):
    page = browser.page
    browser.fill("Network", "science")
    cell = browser.play("bridges").locator("tbody tr").first.locator("td").nth(2)
    name = cell.inner_text().strip('"\n')
    cell.get_by_text(name).click(click_count=3)
    page.get_by_label("Entity", exact=True).click(button="middle")  # pastes what is selected
    expect(page.get_by_label("Entity", exact=True)).to_have_value(re.compile(f'"{name}"'))
    expect(browser.about("levels_of")).to_contain_text(f"In science, entity “{name}”")
    page.get_by_test_id("navigationGuides").click()
    expect(page.get_by_label("Entity", exact=True)).to_have_count(0)
    page.get_by_test_id("navigationGuides").click()
    expect(page.get_by_label("Network", exact=True)).to_have_value("science")
    expect(browser.about("communities_of")).to_contain_text(f"In science, entity “{name}”")


@chromium_only
def test_any_kind_of_group_is_taken_or_named_and_nobody_is_an_answer(browser, boxes, local):
    with ol.connect(local) as db:
        region, community, cluster = (
            db.query(query, network=network)["name"][0]
            for query, network in [
                ("regions", "science"),
                ("communities", "science"),
                ("clusters", "secret-club"),
            ]
        )
    for group, question, about in [
        (region, "parts", f"In science, group “{region}”"),
        (cluster, "members", f"In secret-club, group “{cluster}”"),
        (community, "why_group", "is a community, and this question takes an affiliation."),
    ]:
        browser.fill("Group", group)
        expect(browser.about(question)).to_contain_text(about)
    browser.fill("Entity", "NEWMAN, M")
    expect(browser.about("above")).to_contain_text("In science, entity “NEWMAN, M”: nobody.")


def test_a_caption_is_never_cut_to_an_initial(browser):
    query = "MATCH (e:NetworkEntity {network: 'science'}) WHERE size(e.name) > 11 RETURN e"
    frame = browser.frame_after(lambda: browser.run(query), "Overview")
    expect(frame.locator("g.node text").first).to_be_visible()
    captions = frame.locator("g.node").all_text_contents()
    assert len(captions) > 50
    assert [caption for caption in captions if len(caption.strip()) < 8] == []


def test_drawings_have_our_colours_and_only_their_own_arrows(browser):
    frame = browser.play("draw_groups", "Overview")
    expect(frame.locator("g.node text", has_text="secret-club")).to_be_visible(timeout=PATIENCE)
    fills = {circle.get_attribute("fill") for circle in frame.locator("circle.b-outline").all()}
    labels = ("NetworkEntity", "AffiliationGroup", "Overlace")
    assert fills == {style_rules()[f"node.{label}"]["color"] for label in labels}
    types = "[data-testid^='property-details-overview-relationship-type-']"
    expect(frame.locator(types)).to_have_text([re.compile(t) for t in (r"\*", "IN_AFFILIATION")])
    frame = browser.play("draw_hierarchy", "Overview")
    expect(frame.locator(types, has_text="DOMINATES")).to_be_visible()
    expect(frame.locator(types, has_text="SUBCONCEPT_OF")).to_have_count(0)


def test_the_analysts_labels_get_colours_and_a_reload_keeps_their_choice(browser):
    own = browser.colours("MATCH (n:Mine|Yours|Theirs|Ours) RETURN n")
    # The colour of a label that has none is grey.
    assert len(own - {"#A5ABB6"}) == 4
    entity = "MATCH (n:NetworkEntity) RETURN n LIMIT 1"
    ours = browser.colours(entity)
    browser.page.get_by_test_id("property-details-overview-node-label-NetworkEntity").click()
    browser.page.get_by_test_id("select-color-3").click()
    browser.page.keyboard.press("Escape")
    chosen = browser.colours(entity)
    assert chosen != ours
    stored = "colour => localStorage['neo4j.grass'].split('NetworkEntity')[1].includes(colour)"
    browser.page.wait_for_function(stored, arg=min(chosen))
    browser.reload()
    assert browser.colours(entity) == chosen


@chromium_only
def test_a_shown_query_can_be_pasted(browser):
    odd = 'a"b\\c; => é'
    text = pasteable(saved_queries()["find"].text, {"network": "karate", "text": odd, "limit": 2})
    settings, _, query = text.partition("\n\n")
    frame = browser.frame_after(lambda: browser.run(settings), "limit")
    expect(
        frame.get_by_test_id("multi-statement-list-icon").locator(".fa-check-square-o")
    ).to_have_count(3)
    frame = browser.frame_after(lambda: browser.run("RETURN size($text) + $limit"), "Started")
    expect(frame.locator("td").last).to_have_text(str(len(odd) + 2))
    browser.frame_after(lambda: browser.run(":param text => 1"), "Successfully set")
    browser.frame_after(lambda: browser.run(query), "Started streaming 2 records")


@chromium_only
def test_the_files_for_another_server_can_be_dropped_on_browser(browser, cli, tmp_path):
    style, queries = cli("browse", "-o", tmp_path, "--json")["files"]

    def drop(path):
        browser.page.evaluate(DROP, [path, list((tmp_path / path).read_bytes())])

    browser.frame_after(lambda: browser.run(":style reset"), "style")
    browser.frame_after(lambda: drop(style), r"node\.AffiliationGroup")
    drop(queries)
    page = browser.page
    page.get_by_test_id("navigationFavorites").click()
    page.get_by_text("Overlace: one entity").click()
    expect(page.get_by_text(saved_queries()["companions"].question)).to_be_visible()
    page.get_by_test_id("navigationGuides").click()


@chromium_only
def test_it_works_through_localhost_and_no_request_leaves_loopback(browser, local):
    browser.log_in(local.address(), "localhost")
    browser.page.get_by_text("More boxes").wait_for()
    expect(browser.about("bridges")).to_contain_text("In secret-club")
    hosts = [(urlsplit(request.url).hostname, request) for request in browser.requests]
    outside = [request for host, request in hosts if host not in ("127.0.0.1", "localhost", None)]
    assert len(outside) < len(hosts)
    # Browser tries a few, which the server's policy stops before they are sent.
    assert {request.url: request.failure for request in outside if request.failure != "csp"} == {}
    assert {urlsplit(url).hostname for url in browser.sockets} == {"127.0.0.1", "localhost"}


@chromium_only
def test_browse_serves_a_current_guide_that_holds_nothing_stored(local, browser, cli, monkeypatch):
    monkeypatch.setenv("OVERLACE_HOME", str(local.home))
    monkeypatch.delenv("NEO4J_URI", raising=False)
    monkeypatch.setattr("webbrowser.open", (opened := []).append)
    for name in ("overlace.html", "overlace.js"):
        (local.web_folder / "browser" / name).write_text("// an older one")
    told = cli("browse", "--json")
    assert (opened, told["password"]) == ([told["url"]], local.address().password)
    cli("browse", "--no-open")
    assert len(opened) == 1
    address = told["url"].partition("?")[0] + "overlace.html"
    with build_opener(ProxyHandler({})).open(address) as reply:
        guide = reply.read().decode()
    assert saved_queries()["bridges"].question in guide
    assert "data-gap" in (local.web_folder / "browser" / "overlace.js").read_text()
    assert not re.search(rf"secret-|karate|{told['password']}", guide)


def test_with_a_server_of_ones_own_browse_writes_files(cli, server, monkeypatch, tmp_path):
    monkeypatch.setenv("NEO4J_URI", server.uri)
    monkeypatch.chdir(tmp_path)
    assert "drop each file" in cli("browse").stdout
    with ZipFile(tmp_path / "overlace-browser" / "overlace-queries.zip") as archive:
        assert len(archive.namelist()) == len(saved_queries()) + 1
