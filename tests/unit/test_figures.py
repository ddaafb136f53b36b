"""Pictures: what they show, that labels never collide, and that names stay text."""

import logging
from dataclasses import replace
from functools import cache
from itertools import combinations

import numpy as np
import pandas as pd
import pytest

import overlace as ol
from overlace.figures.boxes import layered_layout
from overlace.figures.colours import Palette, kind_looks
from overlace.figures.focus import Focus, group_colours
from overlace.figures.sheet import Sheet
from tests.pictures import assert_tidy, depths, diamonds, svg_texts, texts
from tests.support import BUNDLED, network, random_network, shared, two_mode

GROUP_VIEWS = ["affiliations", "two-mode", "lattice", "hierarchy"]
PAPER = {"A": [1, 2, 3], "B": [2, 3, 4], "C": [3, 5]}  # Cloteaux's Figure 1
AWKWARD = ["$x^2$", "<b>&amp;", "王小明", "_low", r"$\bad{$", "a\x00b\nc", "W" * 500, ""]


@cache
def groups_of(name):
    if name == "revere":
        return ol.read(shared("data/formats/PaulRevereAppD.csv"), two_mode=True)
    if name == "large":
        return ol.affiliations(ol.generate.forest_fire(3_000, seed=1))
    return ol.affiliations(ol.read(BUNDLED / f"{name}.gml").largest_component())


def test_a_small_network_names_everyone_and_is_coloured_by_an_attribute(karate):
    figure = karate.plot(colour="gt")
    assert set(karate.names) <= set(texts(figure))
    sizes = karate.attributes["gt"].value_counts()
    assert {f"gt {value} ({size})" for value, size in sizes.items()} <= set(texts(figure))
    assert_tidy(figure)


@pytest.mark.parametrize("rule", [None, "score", "paper"])
def test_bridges_go_by_brokerage_unless_another_rule_is_asked_for(rule):
    groups = groups_of("netscience")
    names = {
        None: ol.communities(groups.network).bridges().query("rank <= 10")["name"],
        "score": groups.bridges()["name"][:10],
        "paper": groups.bridges().query("paper_bridge")["name"],
    }[rule]
    figure = groups.plot(bridges=rule)
    assert diamonds(figure) == len(names)
    assert set(names) <= set(texts(figure))
    assert any((rule or "brokerage") in text for text in texts(figure))
    assert "12 affiliations with 6 or more members" in figure.get_label()


def test_the_bridges_may_be_those_of_given_communities():
    groups = groups_of("netscience")
    regions = ol.communities(groups.network).levels[0]
    assert any("between regions" in text for text in texts(groups.plot(bridges=regions)))
    with pytest.raises(ol.InputError, match="those of another network"):
        groups_of("karate").plot(bridges=regions)


@pytest.mark.parametrize("view", GROUP_VIEWS)
def test_a_figure_for_a_paper(view):
    groups = groups_of("karate")
    assert diamonds(groups.plot(view=view))
    figure = groups.plot(view=view, title="$Club$", size=(4, 3), caption=False, marks=False)
    assert figure.get_size_inches().tolist() == [4, 3]
    assert figure.get_label().startswith("$Club$. ") and "$Club$" in texts(figure)
    assert not [text for text in texts(figure) if "bridge" in text or "entities" in text]
    assert not diamonds(figure)
    assert_tidy(figure)


def test_a_chart_takes_a_title_and_a_width(karate):
    figure = ol.graphlets(karate).plot(title="Fit", size=4)
    assert (figure.get_suptitle(), *figure.get_size_inches()) == ("Fit", 4, pytest.approx(1.65))


def test_a_size_that_makes_labels_too_small_is_reported(caplog):
    groups_of("karate").plot(view="hierarchy", size=(2, 2))
    assert "hard to read" in caplog.text


@pytest.mark.parametrize("view", ["affiliations", "lattice", "hierarchy"])
def test_groups_can_be_coloured_by_an_attribute(view):
    figure = groups_of("karate").plot(view=view, colour="gt")
    assert {"gt 1 (16)", "gt 2 (18)"} <= set(texts(figure))


def test_a_measure_is_coloured_by_fifths(karate):
    ages = karate.attributes.assign(age=[None, *range(20, 53)])
    legend = texts(replace(karate, attributes=ages).plot(colour="age"))
    assert {"age 20 to 26 (7)", "age 47 to 52 (6)", "missing"} <= set(legend)


@pytest.mark.parametrize("markers", ["s", "os^v"])
def test_no_two_legend_entries_are_alike(markers):
    names = [f"{'Department of very long names ' * 3}{number}" for number in range(40)]
    links = np.arange(39), np.arange(1, 40)
    keys = kind_looks(np.arange(40), names, np.arange(40), Palette(markers=markers), links).keys
    assert len({(key.colour, key.marker) for key in keys}) == len(keys) == 7 * len(markers) + 1
    shown = texts(Sheet(0, 0, "", "", keys).figure)
    assert len(set(shown)) == len(shown) == len(keys)


def test_a_wide_level_of_a_hierarchy_stays_one_rank():
    staff = [f"Member of staff {number}" for number in range(30)]
    groups = two_mode({**{name: ["Boss", name] for name in staff}, "other": ["Loner"]})
    figure = groups.plot(view="hierarchy")
    places = {text.get_text(): text.get_position() for text in figure.axes[0].texts}
    [across] = {round(places[name][0], 6) for name in staff}
    assert places["Boss"][0] < across and "from left to right" in figure.get_label()
    assert places["Neither above nor below any other"][1] < places["Loner"][1]
    assert_tidy(figure)


def test_the_hierarchy_can_leave_out_entities_with_few_groups():
    figure = two_mode(PAPER).plot(view="hierarchy", min_groups=2)
    assert set(texts(figure)) & set("12345") == {"2", "3"}


def test_overlapping_groups_differ_in_colour():
    groups = groups_of("netscience")
    focus = Focus(groups)
    colours = group_colours(focus, focus.large)
    for first, second in combinations(colours, 2):
        if np.intersect1d(groups.members.row(first), groups.members.row(second)).size:
            assert colours[first] != colours[second]


def test_the_papers_figure_3():
    groups = two_mode(PAPER)
    lattice = ol.lattice(groups).plot()
    assert [texts(lattice).count(label) for label in "ABC12345"] == [1] * 8
    down = depths(lattice)
    assert down["A"] < down["1"] < down["2"] < down["3"]
    assert down["C"] < down["5"] < down["3"]
    down = depths(groups.plot(view="hierarchy"))
    assert down["3"] < down["2"] < down["1"] == down["4"]
    assert down["3"] < down["5"]


def test_an_excerpt_of_the_hierarchy_keeps_the_order_of_the_whole():
    groups = groups_of("netscience")
    down = depths(groups.plot(view="hierarchy", around="OLTVAI, Z"))
    assert {"BARABASI, A", "OLTVAI, Z", "RAVASZ, E"} <= down.keys()
    steps = [(a, b) for a, b in groups.hierarchy().to_numpy()[:, :2] if {a, b} <= down.keys()]
    assert len(steps) > 10
    assert all(down[above] < down[below] for above, below in steps)


def test_the_hierarchy_is_drawn_around_someone_who_has_others_below():
    ring = {f"g{i}": [i, (i + 1) % 50, (i + 7) % 50] for i in range(50)}  # nobody is above anyone
    figure = two_mode({**ring, "x": ["boss", "aide"], "y": ["boss"]}).plot(view="hierarchy")
    assert depths(figure)["boss"] < depths(figure)["aide"]


def test_a_bridge_shares_no_row_with_others():
    groups = two_mode({"team": ["Ann", "Bo", "Cy", "Di"], "club": ["Bo", "Ed"]})
    figure = groups.plot(around="Ann", bridges="score")
    assert {"Bo", "Ann; Cy; Di"} <= set(texts(figure)) and diamonds(figure) == 1


def test_a_concept_shows_the_name_that_a_user_gave_it():
    lattice = ol.lattice(two_mode(PAPER))
    given = pd.DataFrame({"name": ["Core"]}, lattice.ids[2:3])
    assert "“Core”" in texts(replace(lattice, annotations=given).plot())


def test_a_long_name_of_a_group_takes_two_lines():
    figure = two_mode({"needs chlorophyll to make food": [1]}).plot(view="lattice")
    assert "needs chlorophyll to make food" in " ".join(texts(figure))


@pytest.mark.parametrize("seed", range(8))
def test_boxes_lie_apart_and_lines_go_around_them(seed):
    rng = np.random.default_rng(seed)
    order = random_network(seed, 30, 0.07)
    sizes = rng.uniform([5, 5], [150, 40], (30, 2))
    plan = layered_layout(sizes, order.sources, order.targets)
    apart = np.abs(plan.middles[:, None] - plan.middles) >= (sizes[:, None] + sizes) / 2
    assert (apart.any(axis=2) | np.eye(30, dtype=bool)).all()
    for upper, lower, route in zip(order.sources, order.targets, plan.routes, strict=True):
        assert np.allclose([route[0], route[-1]], plan.middles[[upper, lower]])
        assert (np.diff(np.array(route)[:, 1]) > 0).all()
        points = np.linspace(route[:-1], route[1:], 9).reshape(-1, 1, 2)
        crossed = (np.abs(points - plan.middles) < sizes / 2 - 1e-6).all(axis=2).any(axis=0)
        assert set(np.flatnonzero(crossed)) == {upper, lower}


def test_large_lattices_give_excerpts_within_the_limit():
    groups = groups_of("netscience")
    iceberg = ol.lattice(groups, min_support=4)
    assert f"largest 12 of {iceberg.n_concepts} concepts" in iceberg.plot(limit=12).get_label()
    assert "Excerpt: the 13 concepts of 7 of 204" in ol.lattice(groups).plot().get_label()
    chosen = groups.plot(view="lattice", entities=["JEONG, H", "OLTVAI, Z"])
    assert "the 4 concepts of 2 of 379 entities" in chosen.get_label()


def test_a_large_network_gives_whole_components_or_a_neighbourhood():
    pairs = network([(2 * i, 2 * i + 1) for i in range(30)] + [(0, 100)])
    assert "9 of 61 entities, in the largest 4 of 30" in pairs.plot(limit=10).get_label()
    path = network([(i, i + 1) for i in range(2_000)])
    figure = path.plot(around=700, limit=5)
    assert {"698", "699", "700", "701", "702"} <= set(texts(figure))
    assert "Excerpt: 200 of 2,001 entities" in path.plot().get_label()


SHAPES = {
    "empty": network([]),
    "single": network([], ids=["a"]),
    "linkless": network([], ids=range(5)),
    "one link": network([(1, 2)]),
    "pieces": network([(1, 2), (2, 3), (4, 5)], ids=[9]),
    "clique": network(list(combinations(range(12), 2))),
    "no members": two_mode({"a": [], "b": []}),
    "no groups": two_mode({}, ids=[1, 2]),
    "one huge group": two_mode({"all": list(range(600)), "none": []}, ids=[-1]),
    "many small groups": two_mode({group: [0] for group in range(600)}),
}


@pytest.mark.parametrize("view", GROUP_VIEWS)
def test_an_entity_without_groups_can_be_asked_for(view):
    figure = ol.affiliations(SHAPES["pieces"]).plot(view=view, around=9)
    assert "around 9" in figure.get_label()


@pytest.mark.parametrize("view", GROUP_VIEWS)
def test_names_stay_text(view):
    groups = two_mode({f"in {name}": [name, "hub"] for name in AWKWARD})
    figure = groups.plot(view=view)
    assert_tidy(figure)
    assert {*AWKWARD[:5], "a b c"} <= set(svg_texts(figure.to_bytes("svg")))


def test_the_hostile_file_stays_text():
    net = ol.read(shared("inputs/text-stays-text.csv"))
    content = net.plot().to_bytes("svg")
    assert set(net.names) <= set(svg_texts(content))
    assert b"<script" not in content


def test_a_letter_that_no_font_has_is_reported_unless_the_viewer_draws_it(caplog):
    figure = network([("a", "\U00012000")]).plot()  # cuneiform
    with caplog.at_level(logging.WARNING, "overlace"):
        figure.to_bytes("svg")
        assert not caplog.text
        figure.to_bytes("png")
    assert "Save as SVG" in caplog.text


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"path": "picture.jpeg"}, "saved as .svg, .png or .pdf"),
        ({"path": "nowhere/picture.svg"}, "no folder 'nowhere'"),
        ({"view": "clusters"}, "must be one of 'affiliations', 'two-mode'"),
        ({"alpha": 1}, "no option 'alpha'. It takes min_size, around"),
        ({"colour": "gt"}, "no attribute 'gt'"),
        ({"bridges": "all"}, "bridges must be one of 'brokerage', 'score', 'paper'"),
        ({"level": 0}, "Only communities have levels"),
        ({"size": 300}, "size in inches must be a number from 2 to 60"),
        ({"size": (3, 4, 5)}, "a width, or a width and a height"),
        ({"around": "NEWMAN"}, "Did you mean 'NEWMAN, M'"),
        ({"around": "NEWMAN, M", "affiliation": "x"}, "just one of"),
        ({"limit": 10**6}, "limit must be a whole number from 1 to 2,000"),
        ({"min_size": 0}, "min_size must be"),
        ({"view": "lattice", "affiliation": "nobody"}, "no group 'nobody'"),
    ],
)
def test_a_wrong_call_says_what_to_do(options, message):
    with pytest.raises(ol.InputError, match=message):
        groups_of("netscience").plot(**options)


def test_draw_needs_no_database_for_a_file(cli, tmp_path):
    path = tmp_path / "picture.svg"
    answer = cli("draw", BUNDLED / "karate.gml", "-o", path, "--json")
    assert answer["view"] == "communities"
    assert "Communities" in svg_texts(path.read_bytes())
    paper = ["--title=Club", "--size=4x3", "--no-caption", "--no-marks", "--colour=gt"]
    answer = cli("draw", BUNDLED / "karate.gml", "-o", path, "--around=0", *paper, "--json")
    assert answer["view"] == "affiliations"
    assert 'width="288pt" height="216pt"' in path.read_text()
    assert "Club" in svg_texts(path.read_bytes()) and "bridge" not in path.read_text()
    cli("draw", BUNDLED / "karate.gml", "-o", path, "--view=two-mode", "--of=communities")
    assert " communities and " in " ".join(svg_texts(path.read_bytes()))
    assert "such as 3.5 or 7x5" in cli("draw", "x", "-o", path, "--size", "A4", status=2).stderr
    cli("draw", BUNDLED / "karate.gml", "-o", path, "--view=lattice", "--entity=0", "--entity=33")
    assert "of 2 of 34 entities" in " ".join(svg_texts(path.read_bytes()))
    assert "Choose one of" in cli("draw", "x", "-o", path, "--view", "pie", status=2).stderr
    assert "saved as .svg" in cli("draw", "x", "-o", "picture.txt", status=1).stderr
