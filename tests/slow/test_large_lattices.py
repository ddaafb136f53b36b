"""Lattices and hierarchies of large tables."""

import subprocess
import sys

import numpy as np
import pytest

import overlace as ol
from tests.contexts import cliques, public_network
from tests.support import shared, two_mode


@pytest.mark.parametrize(
    ("name", "shape", "counts", "labelled"),
    [
        ("netscience, largest component", (379, 203), (359, 690), 329),
        ("netscience", (1_589, 741), (1_017, 1_931), 979),
        ("ca-GrQc.txt", (5_242, 3_906), (7_054, 15_078), 5_814),
        ("ca-CondMat.txt.gz", (23_133, 18_502), (43_077, 100_266), 28_523),
        ("com-dblp.ungraph.txt.gz", (317_080, 257_551), (506_164, 1_148_352), 376_197),
    ],
)
def test_known_lattices_of_cliques(name, shape, counts, labelled):
    table = cliques(public_network(name))
    assert (table.n_entities, table.n_groups) == shape
    lattice = ol.lattice(table)
    assert (lattice.n_concepts, lattice.n_covers) == counts
    assert ol.lattice(table, kind="labelled").n_concepts == labelled


def test_mushroom():
    table = ol.read(shared("data/contexts/mushroom.dat.gz"))
    assert (table.n_entities, table.n_groups, table.n_memberships) == (8_124, 119, 186_852)
    for least, counts in [
        (None, (238_710, 1_370_991)),
        (813, (4_885, 18_745)),
        (0.2, (1_197, 3_979)),  # 1,625
    ]:
        lattice = ol.lattice(table, min_support=least)
        assert (lattice.n_concepts, lattice.n_covers) == counts


def test_a_hub_and_a_huge_group_together():
    n = 50_000
    star = {f"s{leaf}": [-1, -2, leaf] for leaf in range(n)}
    crowd = {f"c{one}": [one] for one in range(n, 2 * n)} | {"crowd": list(range(n, 2 * n))}
    lattice = ol.lattice(two_mode(star | crowd), kind="auto")
    assert (lattice.n_concepts, lattice.n_covers) == (2 * n + 4, 4 * n + 2)
    assert len(lattice.dominance[0]) == n


def test_results_survive_pauses_and_the_order_of_groups(monkeypatch):
    crosses = np.random.default_rng(1).random((3_000, 40)) < 0.25  # millions of steps
    rows, columns = np.nonzero(crosses)
    first, second = (
        ol.TwoModeNetwork.from_positions(np.arange(3_000), ids, rows, columns)
        for ids in (np.arange(40), -np.arange(40))
    )
    shared = crosses.astype(float) @ crosses.T
    weights = (crosses / (crosses.sum(0) - 1)) @ crosses.T
    terms = weights / np.maximum(shared, 1)
    assert first.bridge_scores == pytest.approx(terms.sum(1) - terms.diagonal(), abs=1e-8)
    monkeypatch.setattr("overlace.analytics.hierarchy.bridges.DECIMALS", 20)
    scores = [type(first)(**fields(table)).bridge_scores for table in (first, second)]
    assert np.array_equal(*scores)


def fields(table):
    return {key: getattr(table, key) for key in ("attributes", "group_attributes", "members")}


def test_a_long_chain_of_command():
    n = 1_500
    lowest, groups = np.triu_indices(n)
    table = ol.TwoModeNetwork.from_positions(np.arange(n), np.arange(n), lowest, groups)
    steps = table.hierarchy()
    assert steps["above"].tolist() == list(range(n - 1))
    assert steps["below"].tolist() == list(range(1, n))


def test_one_huge_group_of_pairs():
    n = 100_000
    pairs = {first: [first, first + 1] for first in range(0, n, 2)}
    table = two_mode({**pairs, -1: list(range(n))})
    assert set(table.bridge_scores) == {round(1.5 - 0.5 / (n - 1), 9)}
    assert table.lead_kinds.value_counts().to_dict() == {"tied": n // 2, "shared": 1}


def test_a_two_mode_network_needs_no_numba():
    code = "import sys, overlace.analytics.core.two_mode; sys.exit('numba' in sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True)


@pytest.mark.skipif(sys.platform != "linux", reason="reads peak memory as Linux gives it")
def test_the_limit_on_memory_holds():
    code = """
import numpy as np, overlace as ol, pytest
def lattice(n):
    ol.lattice(ol.TwoModeNetwork.from_positions(range(n), range(n), *np.nonzero(np.eye(n) == 0)))
def peak():
    return int(open("/proc/self/status").read().split("VmHWM:")[1].split()[0])
lattice(3)
before = peak()
with pytest.raises(ol.LimitError, match="more than 1.0 GB"):
    lattice(200)
print(peak() - before)
"""
    assert int(subprocess.check_output([sys.executable, "-c", code])) < 2**20  # in kB
