"""The map of communities and its layout, and the picture of their levels."""

from dataclasses import replace
from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from scipy.sparse import coo_array, csr_array, random_array
from scipy.sparse.csgraph import connected_components
from scipy.spatial.distance import pdist

import overlace as ol
from overlace.figures import communities as pictures
from overlace.figures.layout import first_parents, places_in_discs, plan_of
from tests.pictures import assert_tidy, diamonds, svg_texts, texts
from tests.support import BUNDLED, network

TEAMS = ["$x^2$", "<b>", "Sales", "Legal"]


def cliques(count, size=6, step=6):
    groups = (range(step * group, step * group + size) for group in range(count))
    return network([pair for group in groups for pair in combinations(group, 2)])


@pytest.fixture(scope="module")
def found(netscience):
    return ol.communities(netscience)


@pytest.fixture(scope="module")
def teams():
    net = cliques(4)
    return ol.communities(replace(net, attributes=net.attributes.assign(team=np.repeat(TEAMS, 6))))


@pytest.mark.parametrize("count", [1, 2, 3, 12, 60, 200])
@pytest.mark.parametrize("seed", range(3))
def test_discs_lie_apart_and_routes_join_all_that_are_linked(count, seed):
    rng = np.random.default_rng(seed)
    sizes = (3 + 10 * rng.pareto(1, count)).astype(int)
    links = random_array((count, count), density=min(seed / count, 1), rng=rng)
    between = csr_array(links + links.T)
    plan = plan_of(np.arange(count), sizes, between, 200)
    (centres, radii), (first, second) = plan.discs, np.triu_indices(count, 1)
    assert (pdist(centres) > radii[first] + radii[second]).all()
    assert (np.hypot(*centres.T) + radii < 1).all()
    routes = coo_array((plan.links, plan.routes.T), shape=between.shape)
    assert connected_components(routes, False)[0] == connected_components(between)[0]


def test_entities_lie_in_their_discs_and_linked_ones_are_near(found):
    sizes = np.bincount(found.main_positions)
    plan = plan_of(np.arange(found.n_groups), sizes, found.between, 200)
    discs = plan.discs._make(values[np.argsort(plan.groups)] for values in plan.discs)
    points, homes, net = places_in_discs(found, discs), found.main_positions, found.network
    assert (np.hypot(*(points - discs.centres[homes]).T) < discs.radii[homes]).all()
    assert pdist(points).min() > 0.01
    lengths = np.hypot(*(points[net.sources] - points[net.targets]).T)
    assert lengths[homes[net.sources] != homes[net.targets]].mean() < 0.5 * pdist(points).mean()


def test_the_map_names_every_region_and_marks_the_first_bridges(found):
    figure, top = found.plot(), found.levels[0]
    assert_tidy(figure)
    for name, size in zip(top.group_names, top.members.sizes(), strict=True):
        assert any(text.startswith(name[:20]) and f"({size})" in text for text in texts(figure))
    bridges = found.bridges().query("rank <= 10")["name"]
    assert diamonds(figure) == len(bridges)
    assert set(bridges[:3]) <= set(texts(figure))
    assert "leader" not in figure.get_label()
    assert not diamonds(found.plot(marks=False))


@pytest.mark.parametrize("options", [{"limit": 3}, {"size": (4, 4), "title": "Map"}], ids=str)
def test_other_maps_are_tidy(found, options):
    figure = found.plot(**options)
    assert_tidy(figure)
    assert ("Left out for room" in figure.get_label()) == ("limit" in options)


def test_any_level_can_be_drawn(found):
    for level in found.levels:
        figure = found.plot(level=level.level)
        assert f"{level.n_groups} {level.role[:-1]}" in figure.get_label()
        assert_tidy(figure)
    assert " region" in found.plot(view="two-mode", level=0).get_label()
    with pytest.raises(ol.InputError, match=f"from 0 to {len(found.levels) - 1}"):
        found.plot(level=9)


def test_the_picture_of_levels_puts_each_part_beside_its_parent(found):
    figure, top = found.plot(view="levels", limit=500), found.levels[0]
    assert_tidy(figure)
    boxes = sorted(figure.axes[0].patches, key=lambda box: box.get_y())
    columns = sorted({box.get_x() for box in boxes})
    tops = [box.get_y() for box in boxes if box.get_x() == columns[0]]
    own = [box.get_y() for box in boxes if box.get_x() == columns[found.level]]
    beside = np.searchsorted(tops, own, "right") - 1
    assert beside.tolist() == sorted(first_parents(found, top))
    inside = found.plot(view="levels", affiliation=top.group_names[1])
    assert sum(box.get_x() == 0 for box in inside.axes[0].patches) == 1
    assert any(text.startswith(top.group_names[1][:20]) for text in texts(inside))


@pytest.mark.parametrize("view", ["communities", "levels"])
def test_attributes_and_notes_are_shown_only_when_named(teams, view):
    noted = replace(teams, annotations=pd.DataFrame({"note": ["suspect"]}, teams.group_ids[:1]))
    content = noted.plot(view=view).to_bytes("svg").decode()
    assert not [word for word in ("Sales", "team", "suspect") if word in content]
    shown = " ".join(svg_texts(noted.plot(view=view, show=["team", "note"]).to_bytes("svg")))
    assert all(word in shown for word in ("$x^2$ (6 of 6)", "<b> (6 of 6)", "suspect"))
    with pytest.raises(ol.InputError, match=r"show='teem' is no attribute.*'note', 'team'"):
        noted.plot(view=view, show="teem")


def test_colours_and_names_from_known_sets_reach_the_map(teams, cli, tmp_path):
    assert {"Sales (6)", "Legal (6)"} <= set(texts(teams.plot(colour="team")))
    assert any(text.startswith("Sales") for text in texts(teams.named("team").plot()))
    club = ol.communities(ol.read(BUNDLED / "karate.gml")).to_frame()["members"][0]
    pd.DataFrame({"person": club, "group": "Loyal"}).to_csv(tmp_path / "known.csv", index=False)
    options = "--names", tmp_path / "known.csv", "-o", tmp_path / "map.svg"
    for view in ("communities", "levels"):
        cli("draw", BUNDLED / "karate.gml", "--view", view, *options)
        assert "Loyal" in (tmp_path / "map.svg").read_text()


def test_equal_bridges_are_all_marked_or_none_is():
    def ring(count):
        joints = [(6 * team, (6 * team + 7) % (6 * count)) for team in range(count)]
        inside = cliques(count).links()[["source", "target"]].to_numpy().tolist()
        return ol.communities(network([*map(tuple, inside), *joints]))

    assert ring(30).bridges()["rank"].tolist() == [1] * 60
    assert not diamonds(ring(30).plot())
    assert diamonds(ring(5).plot()) == 10
    assert "bridges between communities: rank 1 by brokerage" in texts(ring(5).plot())


def test_a_large_map_samples_or_leaves_out_its_dots(found, monkeypatch):
    monkeypatch.setattr(pictures, "MOST_DOTS", 100)
    assert "dot" not in found.plot().get_label()
    net = found.network
    initials = replace(net, attributes=net.attributes.assign(initial=net.names.str[0]))
    figure = ol.communities(initials).plot(colour="initial")
    assert "one of 100 sampled entities" in figure.get_label()


@pytest.mark.parametrize("net", [network([]), network([(1, 2)])], ids=["empty", "one link"])
def test_a_network_without_communities_is_drawn_and_explored(net, caplog):
    found = ol.communities(net)
    assert found.plot().get_label().startswith("Network.") and "No communities" in caplog.text
    assert "No communities were found" in found.plot(view="levels").get_label()
    assert "There is no community" in found.explore().html
