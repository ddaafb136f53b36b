"""The explorer, used with real keys and clicks in each browser."""

import csv
import io
import re
from itertools import combinations

import pandas as pd
import pytest
from playwright.sync_api import expect

import overlace as ol
from overlace.report import content
from tests.browsers import PROGRAMS, download, new_page
from tests.pictures import found_in
from tests.property_graphs import load_paysim, paysim_rings
from tests.servers import cypher
from tests.support import network, shared, two_mode

HOSTILE = ["<img src=x onerror=alert(1)>", "</script>'\"", "=1+1", "-2+3", "@a/b#c%", "王 $x^2$"]
chromium_only = pytest.mark.parametrize("opened", ["chromium"], indirect=True)


@pytest.fixture(scope="module", params=PROGRAMS)
def opened(request):
    """Opens a page from a file. Any request, script error or dialog fails the module."""
    faults, local = [], ("file:", "data:", "blob:", "about:")
    with new_page(request.param) as page:
        page.on("request", lambda sent: sent.url.startswith(local) or faults.append(sent.url))
        page.on("console", lambda message: faults.append(message.text))
        page.on("pageerror", lambda error: faults.append(error))
        page.on("dialog", lambda dialog: faults.append(dialog.message))

        def open_(path, address="", width=1280):
            page.goto("about:blank")
            page.set_viewport_size({"width": width, "height": 800})
            page.goto(path.as_uri() + address)
            return page

        yield open_
    assert not faults


@pytest.fixture(scope="module")
def report(module_db, cli, netscience, tmp_path_factory):
    module_db.analyze(netscience, "netscience")
    path = tmp_path_factory.mktemp("report") / "report.html"
    assert cli("report", "netscience", "-o", path, "--json")["bytes"] == path.stat().st_size
    return path


@pytest.fixture(scope="module")
def stored(module_db, report):
    return module_db.results("netscience")


@pytest.fixture
def page_of(opened, tmp_path):
    """Opens the explorer of a result in memory."""

    def open_(result, address="", show=()):
        return opened(result.explore(show=show).save(tmp_path / "a.html"), address)

    return open_


def part(page, title):
    return page.get_by_role("region", name=title, exact=True)


def column(table, title):
    heads = table.locator("th").all_text_contents()
    return table.locator(f"tbody td:nth-child({heads.index(title) + 1})")


def type_into(box, text):
    expect(box).to_be_enabled()
    box.clear()
    box.click()
    box.press_sequentially(text)


def find(page, text, name):
    type_into(page.get_by_label("Find a name"), text)
    page.keyboard.press("Enter")
    expect(page.locator("h1")).to_have_text(name)


def names_in(locator):
    """The text of every link, once all lists are shown whole."""
    while (more := locator.locator("button.more")).count():
        more.first.click()
    return sorted(locator.locator("a").all_text_contents())


def has_focus(target):
    return target.evaluate("target => target === document.activeElement")


def disc_of(page, name):
    return page.locator(".disc").filter(has_text=re.compile(f"^{re.escape(name)}, \\d+ members$"))


def downloaded(page, table):
    text = download(page, table.get_by_text("Download CSV")).decode("utf-8-sig")
    return list(csv.DictReader(io.StringIO(text, newline="")))


def test_it_opens_on_a_map_beside_findings_that_explain_their_terms(report, opened, stored):
    page = opened(report)
    communities = part(page, "Communities")
    expect(communities).to_contain_text(f"{stored['communities'].n_groups} communities hold")
    expect(communities).to_contain_text("A community is a set of")
    expect(communities).to_be_in_viewport()
    expect(page.locator(".map svg")).to_be_in_viewport()
    expect(part(page, "Network")).to_contain_text("379 entities and 914 links")
    for link in page.locator("header nav a").all():
        link.click()
        expect(link).to_have_attribute("aria-current", "page")
        jargon = r"--\w|overlace \w|MATCH |db\.|\bnats\b|proven|description length|onductance"
        assert not re.search(jargon, page.locator("main").inner_text())
        for image in page.locator("img").all():
            expect(image).not_to_have_js_property("naturalWidth", 0)


def test_the_map_opens_from_the_regions_down_to_a_member_with_a_trail_back(report, opened, stored):
    page, found = opened(report), stored["communities"]
    top, heading = found.levels[0], page.locator("h1")
    expect(page.locator(".disc")).to_have_count(top.n_groups)
    labels = [
        " ".join(one.locator("text").all_text_contents()) for one in page.locator(".label").all()
    ]
    assert [label[:15] for label in labels] == [name[:15] for name in top.group_names]
    assert len({rim.get_attribute("fill") for rim in page.locator(".rim").all()}) == top.n_groups
    assert page.locator(".routes path").count() >= top.n_groups - 1

    path, group = [], 0
    for level in found.levels[found.level :: -1]:
        path.insert(0, level.group_names[group])
        group = level.parents.row(group)[0] if level.level else None
    for depth, name in enumerate(path):
        # A group with a single part has no map of it.
        way = disc_of(page, name).or_(
            part(page, "Parts").get_by_role("link", name=name, exact=True)
        )
        way.first.click(force=True)  # its own label may lie over it
        expect(heading).to_have_text(name)
        expect(page.locator(".trail a")).to_have_text(["netscience", *path[:depth]])
    dot = page.locator(".drawing a").last
    member = dot.locator("title").text_content()
    assert member in found.names[found.members.row(0)]
    dot.locator("rect").click()
    expect(heading).to_have_text(member)
    page.locator(".trail a").nth(1).click()
    expect(heading).to_have_text(path[0])
    below = found.levels[1]
    parts = below.group_names[
        below.parents.owners()[below.parents.items == top.group_positions(path[:1])]
    ]
    assert [row[below.role] for row in downloaded(page, part(page, "Parts"))] == parts.tolist()


def test_a_group_is_a_case_file(report, opened, stored):
    page, found = opened(report, "#/community/1"), stored["communities"]
    members, title = found.members.row(0), found.group_names[0]
    expect(page.locator("h1")).to_have_text(title)
    rows = downloaded(page, part(page, "Members"))
    assert {row["member"]: int(row["links inside"]) for row in rows} == dict(
        zip(found.names[members], found.member_links, strict=False)
    )
    parents = found.levels[found.level - 1].group_names[found.parents.row(0)]
    assert names_in(part(page, "Part of")) == sorted(parents)
    most_linked = found.names[found.members.where(found.leads).row(0)]
    assert names_in(part(page, "Most linked")) == sorted(most_linked)
    assert "leader" not in page.locator("main").inner_text().lower()
    inside = found.network.subnetwork(found.ids[members])
    links = downloaded(page, part(page, "Links among the members"))
    assert {(frozenset((r["between"], r["and"])), float(r["weight"])) for r in links} == {
        (frozenset(inside.names[[a, b]]), weight)
        for a, b, weight in zip(inside.sources, inside.targets, inside.weights, strict=True)
    }
    expect(part(page, "Reasons")).to_contain_text(f"Links join {inside.n_links} of its")
    expect(part(page, "Details")).to_contain_text(f"Density: {found.to_frame()['density'][0]:#.3g}")
    bridges = found.bridges()
    near = found.names[found.network.neighbours.take(members).items]
    joins = bridges["name"].isin(near) & (bridges[["first", "second"]] == title).any(axis=1)
    own = bridges["name"].isin(found.names[members]) | joins
    rows = downloaded(page, part(page, "Bridges"))
    assert {row["name"]: int(row["rank"]) for row in rows} == dict(
        bridges[own][["name", "rank"]].to_numpy()
    )
    shared = {
        name: len(set(members) & set(found.members.row(at)))
        for at, name in enumerate(found.group_names[1:], 1)
    }
    rows = (
        downloaded(page, part(page, "Communities that overlap it")) if any(shared.values()) else []
    )
    assert {r["community"]: int(r["shared"]) for r in rows} == {
        k: n for k, n in shared.items() if n
    }


@chromium_only
def test_the_largest_component_is_stated_and_the_small_ones_pass_for_no_group(page_of, netscience):
    triangles = [(f"{a}{n}", f"{b}{n}") for n in range(9) for a, b in combinations("abc", 2)]
    links = netscience.links()[["source", "target"]].to_numpy().tolist()
    found = ol.communities(network([*links, *triangles]))
    page = page_of(found)
    expect(part(page, "Network")).to_contain_text("the largest holds 93% of the entities")
    page.locator(".label", has_text="Small").click()
    expect(page.locator(".meaning")).to_contain_text("This is no group")
    expect(part(page, "Reasons")).to_have_count(0)
    expect(column(part(page, "Parts"), "Size")).to_have_text(["3"] * 9)


@chromium_only
def test_a_community_draws_its_members_in_the_colours_of_their_parts(report, opened, stored):
    found = stored["communities"]
    parts = found.levels[found.level + 1]
    parent = parts.parents.row(parts.is_new.argmax())[0]
    page = opened(report, f"#/community/{parent + 1}")
    keys = page.locator(".drawing .keys a")
    expect(keys.first).to_be_visible()
    smallest = keys.last.text_content()
    colour = page.locator(".drawing .keys span:has(a) i").last.get_attribute("style").split()[-1]
    dots = page.locator(f".drawing a:has([fill='{colour}']) title").all_text_contents()
    assert set(dots) == set(found.names[parts.members.row(parts.group_positions([smallest])[0])])
    keys.last.click()
    expect(page.locator("h1")).to_have_text(smallest)


def test_a_pasted_name_is_found(report, opened):
    page = opened(report, "#/bridges")
    type_into(part(page, "All bridges").get_by_role("searchbox"), '"JEONG, H"')
    page.keyboard.press("ControlOrMeta+a")
    page.keyboard.press("ControlOrMeta+c")
    page.get_by_role("link", name="Overview").click()
    expect(page.locator("h1")).to_have_text("netscience")
    page.get_by_label("Find a name").click()
    page.keyboard.press("ControlOrMeta+v")
    page.locator("#offers a").first.click()
    expect(page.locator("h1")).to_have_text("JEONG, H")


@chromium_only
def test_a_printed_case_file_has_every_row(report, opened, stored):
    page = opened(report, "#/level-0/1")
    rows = part(page, "Members").locator("tbody tr")
    expect(rows).to_have_count(20)
    count = "document.querySelectorAll('[aria-label=Members] tbody tr').length"
    page.evaluate(f"addEventListener('beforeprint', () => (window.printed = {count}))")
    page.pdf()
    assert page.evaluate("window.printed") == stored["communities"].levels[0].members.sizes()[0]
    expect(rows).to_have_count(20)


def test_bridges_have_one_ranking_in_tables_pages_and_pictures(report, opened, stored):
    page, bridges = opened(report, "#/bridges"), stored["communities"].bridges()
    rows = downloaded(page, part(page, "All bridges"))
    assert [int(row["rank"]) for row in rows] == bridges["rank"].tolist()
    assert {(r["name"], r["first"], int(r["links to the first"])) for r in rows} == set(
        bridges[["name", "first", "first_links"]].itertuples(index=False)
    )
    tied = bridges[bridges.duplicated("rank")].iloc[0]
    for bridge in (bridges.iloc[0], tied):
        find(page, bridge["name"], bridge["name"])
        said = part(page, "Bridging")
        expect(said).to_contain_text(f"to {bridge['first']} and {bridge['second_links']} to")
        expect(said).to_contain_text(f"Ranks {bridge['rank']} of {len(bridges)} bridges")
        assert ("tied with" in said.inner_text()) == (bridge is tied)
    page.get_by_role("link", name="Hierarchy").click()
    assert "by%20brokerage" in page.locator("img").get_attribute("src")


def test_a_person_shows_groups_and_who_is_above_and_below(report, opened, stored):
    page, groups = opened(report), stored["affiliations"].groups
    for typed, name in [
        ("z. oltvai", "OLTVAI, Z"),
        ("FÁRKAS i", "FARKAS, I"),
        ("newm", "NEWMAN, M"),
        ("mark newman", "NEWMAN, M"),
    ]:
        find(page, typed, name)
        expect(page.get_by_label("Find a name")).to_have_value("")
        for title, table in [("Above", groups.above(name)), ("Below", groups.below(name))]:
            assert names_in(page.locator(f"[data-relatives={title}]")) == sorted(table["name"])
        rows = downloaded(page, part(page, "Affiliations"))
        assert [row["affiliation"] for row in rows] == groups.of(name)["name"].tolist()


def test_each_view_has_an_address(report, opened):
    page = opened(report)
    find(page, "jeong", "JEONG, H")
    group = part(page, "Communities").locator("a.group").first
    name = group.text_content()
    group.click()
    address = "#" + page.evaluate("location.hash")[1:]
    page.reload()
    expect(page.locator("h1")).to_have_text(name)
    page.go_back()
    expect(page.locator("h1")).to_have_text("JEONG, H")
    expect(opened(report, address).locator("h1")).to_have_text(name)
    for wrong in ("#/entity/%", "#/community/9999", "#/community/x", "#/nothing"):
        expect(opened(report, wrong).locator("h1")).to_have_text("Not in this report")


def test_a_table_can_be_searched_sorted_and_paged(report, opened, stored):
    page, groups = opened(report, "#/affiliations"), stored["affiliations"].groups
    table = part(page, "All affiliations")
    count, box = table.locator(".count"), table.get_by_role("searchbox")
    table.get_by_text("Next").click()
    expect(count).to_have_text(f"11 to 20 of {groups.n_groups}")
    type_into(box, "oltvai")
    sizes = list(map(str, sorted(groups.of("OLTVAI, Z")["size"])))
    for expected in (sizes[::-1], sizes):
        table.get_by_role("button", name="Size").click()
        expect(column(table, "Size")).to_have_text(expected)
    for typed in ("park, j", "J Park"):
        type_into(box, typed)
        rows = downloaded(page, table)
        assert sorted(row["affiliation"] for row in rows) == sorted(groups.of("PARK, J")["name"])
    type_into(box, "nobody at all")
    expect(count).to_have_text("No rows for “nobody at all”")


def test_a_whole_name_finds_every_row_that_shows_it(report, opened, stored):
    page, name = opened(report, "#/bridges"), stored["communities"].group_names[0]
    table, name = part(page, "All bridges"), name.removeprefix("Around ")
    type_into(table.get_by_role("searchbox"), name[: len(name) // 2])
    by_half = [row for row in downloaded(page, table) if name in " ".join(row.values())]
    type_into(table.get_by_role("searchbox"), name)
    assert len(by_half) > 1 and downloaded(page, table) == by_half


def test_the_keyboard_alone_reaches_everything(report, opened, stored):
    page, region = opened(report), stored["communities"].levels[0].group_names[1]
    box, heading, keys = page.get_by_label("Find a name"), page.locator("h1"), page.keyboard

    def tab_to(target):
        handle = target.element_handle()  # a locator would search the page again for each key
        for _ in range(400):
            keys.press("Tab")
            if has_focus(handle):
                return
        pytest.fail("Tab never gets there")

    expect(box).to_be_enabled()
    tab_to(disc_of(page, region))
    keys.press("Enter")
    expect(heading).to_have_text(region)
    assert has_focus(heading)
    member = column(part(page, "Members"), "Member").locator("a").first
    name = member.text_content()
    tab_to(member)
    keys.press("Enter")
    expect(heading).to_have_text(name)
    page.go_back()
    expect(heading).to_have_text(region)
    assert has_focus(member)
    keys.press("/")
    keys.type("park")
    expect(box).to_have_value("park")
    second = page.locator("#offers a").nth(1).text_content()
    for key in ("ArrowDown", "ArrowDown", "Enter"):
        keys.press(key)
    expect(heading).to_have_text(re.match(r"PARK, \w", second)[0])
    keys.press("/")
    keys.press("Escape")
    keys.press("Tab")
    assert has_focus(page.locator("header nav a").first)


@pytest.mark.parametrize(
    "address",
    ["", "#/communities", "#/level-0/1", "#/community/1", "#/entity/NEWMAN%2C%20M", "#/lattice"],
)
def test_it_fits_a_phone(report, opened, address):
    page = opened(report, address, width=360)
    expect(page.get_by_label("Find a name")).to_be_enabled()
    expect(page.locator("h1")).not_to_have_text("Not in this report")
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")


def test_names_stay_text_in_the_page_and_in_downloads(page_of):
    pairs = [(a, b) for at, a in enumerate(HOSTILE) for b in HOSTILE[:at]]
    page = page_of(ol.affiliations(network(pairs)), "#/affiliation/1")
    rows = downloaded(page, part(page, "Members"))
    guarded = ["'" + name if name[0] in "=-@" else name for name in HOSTILE]
    assert sorted(row["member"] for row in rows) == sorted(guarded)
    for name in HOSTILE:
        part(page, "Members").get_by_role("link", name=name, exact=True).click()
        expect(page.locator("h1")).to_have_text(name)
        page.go_back()
    assert (page.locator("script").count(), page.locator("img").count()) == (2, 0)


def test_a_notebook_shows_the_same_explorer(opened, karate, tmp_path):
    notebook = tmp_path / "notebook.html"
    notebook.write_text(
        "<!doctype html><meta charset=utf-8>" + ol.affiliations(karate).explore()._repr_html_(),
        "utf-8",
    )
    page = opened(notebook)
    frame = page.frame_locator("iframe")
    type_into(frame.get_by_label("Find a name"), "16")
    page.keyboard.press("Enter")
    expect(frame.locator("h1")).to_have_text("16")
    frame.get_by_role("link", name="Overview").click()
    expect(frame.locator(".map svg")).to_be_visible()
    assert page.url == notebook.as_uri()


@chromium_only
def test_given_groups_need_no_analysis_and_namesakes_are_told_apart(page_of):
    groups = two_mode({"chess": [1, 2, 3], "go": [2]})
    groups.attributes["name"] = ["Zoë O'Neil", "Ann", "Ann"]
    expect(page_of(ol.profile(groups, samples=2), "#/profile").locator("h1")).to_have_text(
        "Profile"
    )
    page = page_of(groups, show="id")
    type_into(page.get_by_label("Find a name"), "ann")
    page.get_by_role("link", name="Ann id 2").click()
    assert names_in(page.locator("[data-relatives=Below]")) == ["Ann", "Zoë O'Neil"]
    find(page, "oneil zoe", "Zoë O'Neil")
    find(page, "CHESS", "chess")


@chromium_only
def test_what_is_cut_says_so_and_does_not_pass_for_whole(page_of, netscience, monkeypatch):
    groups = ol.affiliations(netscience)
    monkeypatch.setattr(content, "MOST_ROWS", 20)
    table = part(page_of(groups, "#/hierarchy"), "Who is directly above whom")
    expect(table).to_contain_text(f"Only the first 20 of {len(groups.hierarchy())} rows")
    expect(table.locator("th button")).to_have_count(0)
    type_into(table.get_by_role("searchbox"), "nobody")
    expect(table.locator(".count")).to_have_text("No rows for “nobody” among the 20 that are here")

    monkeypatch.setattr(content, "_picture", lambda *_: {"svg": "", "width": 1, "caption": ""})
    monkeypatch.setattr(content, "MOST_BYTES", 12_000)
    monkeypatch.setattr(content, "MOST_NAMED", 1)
    page = page_of(groups, "#/affiliations")
    expect(page.locator(".banner")).to_contain_text(re.compile(r"only the \d+ best-.* of 379"))
    expect(part(page, "All affiliations").locator("th button")).to_have_count(0)
    find(page, "barabasi", "BARABASI, A")
    expect(page.locator("main")).to_contain_text("34 links")
    below = set(names_in(page.locator("[data-relatives=Below]")))
    assert set() < below < set(groups.below("BARABASI, A")["name"])
    rows = downloaded(page, part(page, "Affiliations"))
    assert [int(row["size"]) for row in rows] == groups.of("BARABASI, A")["size"].tolist()


@chromium_only
def test_every_analysis_annotations_and_changes_are_shown(module_db, opened, karate, tmp_path):
    title = "</title><script>alert(2)</script>"
    module_db.analyze(karate.subnetwork(karate.ids.drop("16")), title)
    module_db.analyze(karate, title, replace=True)
    for kind in ("clusters", "graphlets"):
        module_db.analyze(title, kind=kind)
    module_db.analyze(title, kind="profile", against=["rewired"], samples=2)
    for label in ("AffiliationGroup", "DependenceCluster"):
        cypher(
            module_db,
            f"MATCH (g:{label} {{network: $name}}) WHERE g.size < 30 "
            "WITH g ORDER BY g.size DESC LIMIT 1 SET g.name = $label, g.remark = 'mine'",
            name=title,
            label=label,
        )
    page = opened(module_db.report(title, tmp_path / "report.html", show=["remark"]))
    expect(page.locator("h1")).to_have_text(title)
    for section in ("Affiliations", "Clusters", "Graphlets", "Lattice", "Profile", "History"):
        page.locator("header nav").get_by_role("link", name=section).click()
        expect(page.locator("h1")).to_have_text(section)
        expect(page.locator("tbody tr").first).to_be_visible()
    column(part(page, "Changes to entities"), "Joined").get_by_role("link", name="16").first.click()
    for family in ("Affiliations", "Clusters", "Graphlets"):
        expect(part(page, family)).to_be_visible()
    page.locator(".trail a.group").last.click()
    expect(column(part(page, "Its history"), "Joined")).to_contain_text(["16"])
    for label in ("AffiliationGroup", "DependenceCluster"):
        find(page, label.lower(), label)
        expect(page.locator("main")).to_contain_text("Remark: mine")


@chromium_only
def test_a_timeline_shows_its_lines_and_who_joined(page_of):
    rows = [
        (a, b, month)
        for month, joiners in [("2020-01-05", []), ("2020-02-05", ["newcomer"])]
        for team in range(6)
        for a, b in combinations([f"{team}{x}" for x in "abcdefgh"] + joiners * (team == 0), 2)
    ]
    line = ol.timeline(ol.read(pd.DataFrame(rows, columns=["source", "target", "time"])))
    page = page_of(line, "#/timeline")
    expect(part(page, "All lines").locator(".count")).to_have_text("1 to 6 of 6")
    expect(column(part(page, "Events"), "Joined").filter(has_text="newcomer")).to_have_count(1)
    part(page, "Events").get_by_role("link", name="newcomer").click()
    part(page, "Lines").locator("a.group").click()
    expect(page.locator("main")).to_contain_text("with 9 members")
    expect(column(part(page, "Its periods"), "Size")).to_have_text(["8", "9"])
    expect(column(part(page, "Its history"), "Joined").last).to_have_text("newcomer")


@chromium_only
def test_a_line_that_splits_says_so_on_its_page(page_of):
    others = ["mnopqr", "stuvwx"]
    teams = {2020: ["ABCDEFGHIJKL", *others], 2021: ["ABCDEFG", "HIJKL", *others]}
    rows = [(*two, year) for year in teams for team in teams[year] for two in combinations(team, 2)]
    page = page_of(ol.timeline(ol.read(rows, time=3), every="year"))
    find(page, "A", "A")
    part(page, "Lines").locator("a.group").click()
    expect(column(part(page, "Its periods"), "Size")).to_have_text(["12", "7"])
    expect(column(part(page, "Its history"), "Event")).to_have_text(["split", "split"])


@chromium_only
def test_caltech_reads_as_houses_and_can_be_coloured_by_them(page_of):
    folder = shared("data/networks")
    net = ol.read(folder / "Caltech36.edges.txt", nodes=folder / "Caltech36.nodes.csv")
    page = page_of(ol.communities(net), "#/communities", show="dorm")
    names = [row["community"] for row in downloaded(page, part(page, "All communities"))]
    assert {f"dorm {house}" for house in range(165, 173)} <= {
        name.split(" · ")[0] for name in names
    }
    assert "dorm%20169" in page.locator("img").get_attribute("src")
    slices = page.locator(".disc path")
    assert len(set(slices.evaluate_all("all => all.map(one => one.getAttribute('fill'))"))) == 9
    page.get_by_label("Colour by").focus()
    page.keyboard.press("ArrowUp")
    expect(slices).to_have_count(0)
    assert has_focus(page.get_by_label("Colour by"))
    page.keyboard.press("ArrowDown")
    expect(page.locator(".map .keys")).to_contain_text("dorm 169 (99)")


@chromium_only
def test_a_two_mode_network_shows_who_belongs_together_and_why(page_of):
    found = ol.communities(ol.read(shared("data/networks/davis-southern-women.csv"), two_mode=True))
    page, reasons = page_of(found), found.reasons()
    listed = page.locator(".label").filter(has_text=found.names[found.members.row(0)[0]])
    expect(listed.locator(".member")).to_have_count(len(found.members.row(0)))
    listed.locator(".member").first.click()
    expect(page.locator("h1")).to_have_text(found.group_names[0])
    assert names_in(column(part(page, "Members"), "Member")) == sorted(
        found.names[found.members.row(0)]
    )
    own = reasons[reasons["group"] == found.group_ids[0]]["reason"].tolist()
    assert own and part(page, "Reasons").locator("strong").all_text_contents() == own
    event = column(part(page, "What its members share"), "Group").locator("a").first
    name = event.text_content()
    assert name in page.locator(".drawing text").all_text_contents()
    event.click()
    expect(page.locator("h1")).to_have_text(name)


@chromium_only
@pytest.mark.parametrize("ids", [[], [1, 2]])
def test_a_network_without_links_has_a_report(module_db, opened, tmp_path, ids):
    module_db.save(network([], ids=ids), name := f"linkless {len(ids)}")
    page = opened(module_db.report(name, tmp_path / "report.html"))
    expect(part(page, "Network")).to_contain_text("It has not been analysed yet.")
    for kind in ("affiliations", "communities", "clusters", "graphlets", "profile"):
        module_db.analyze(name, kind=kind)
    page = opened(module_db.report(name, tmp_path / "report.html"), "#/affiliations")
    expect(part(page, "All affiliations").locator(".count")).to_have_text("No rows")
    for link in page.locator("header nav a").all():
        link.click()
        expect(link).to_have_attribute("aria-current", "page")


def test_a_wrong_call_leaves_no_file(report, cli, tmp_path):
    for arguments, message in [
        (["netscince", "-o", tmp_path / "a.html"], "Did you mean 'netscience'"),
        (["netscience", "-o", tmp_path / "a.csv"], "saved as .html"),
        (["netscience", "-o", tmp_path / "missing" / "a.html"], "There is no folder"),
    ]:
        assert message in cli("report", *arguments, status=1).stderr
    assert not list(tmp_path.iterdir())


@chromium_only
def test_a_ring_shows_what_it_shares_and_no_secret(module_db, opened, tmp_path):
    load_paysim(module_db)
    module_db.analyze(ol.Pull(entities="Client"), "fraud")
    page = opened(path := module_db.report("fraud", tmp_path / "report.html"))
    expect(page.locator(".routes path").first).to_be_attached()
    expect(page.locator(".routes path:not([stroke-dasharray])")).to_have_count(0)  # rings lie apart
    member = min(min(paysim_rings().values(), key=sorted))
    find(page, member, member)
    part(page, "Communities").locator("a.group").first.click()
    expect(part(page, "Reasons")).to_contain_text("that nobody else uses")
    things = column(part(page, "What its members share"), "Thing")
    expect(things.first).to_have_text(re.compile(r"(Phone|Email|SSN|Address) no\. \d+"))
    find(page, "c169", "c169")  # who has paid a mule, and is in no ring
    expect(page.locator(".trail a", has_text="Around")).to_have_count(0)
    values = [value for [value] in cypher(module_db, "MATCH (t:Phone|SSN) RETURN t.value")]
    assert not found_in(path.read_text("utf-8"), [f'"{value}"' for value in values])
