"""Lattices beside the `concepts` package, and all that `analyze` reads from a set of groups."""

import argparse
from dataclasses import replace

import concepts
import numpy as np
import pandas as pd

import overlace as ol
from benchmarks.timing import DATA, show, timed
from overlace.analytics._util.arrays import Rows, offsets_of
from overlace.analytics.core.two_mode import ComputedGroups
from tests.contexts import cliques

# Seconds that other programs took on another machine, with covers. Neither installs with pip.
RECORDED = {"ca-GrQc": "fcaR 0.26", "mushroom": "colibri-java 10.1"}


def network(name):
    return ol.read(DATA / "networks" / name)


def concepts_package(table):
    """Seconds for the peer's lattice, and its number of concepts."""
    crosses = (table.to_scipy().toarray() > 0).tolist()
    labels = [f"e{n}" for n in range(table.n_entities)], [f"g{n}" for n in range(table.n_groups)]
    return timed(lambda: len(concepts.Context(*labels, crosses).lattice))


def lattice_row(name, table, peer=False):
    seconds, lattice = timed(lambda: ol.lattice(replace(table)), 3)  # a copy has nothing cached
    row = {"table": name, "concepts": lattice.n_concepts, "covers": lattice.n_covers}
    row |= {"Overlace, s": seconds, "recorded peer, s": RECORDED.get(name)}
    if peer:
        theirs, count = concepts_package(table)
        assert count == lattice.n_concepts
        row |= {"`concepts`, s": theirs, "ratio": round(theirs / seconds)}
    return row


def lattices():
    yield lattice_row(
        "netscience, largest component",
        cliques(network("netscience.gml").largest_component()),
        peer=True,
    )
    yield lattice_row("ca-GrQc", cliques(network("ca-GrQc.txt")))
    yield lattice_row("com-dblp", cliques(network("com-dblp.ungraph.txt.gz")))
    yield lattice_row("mushroom", ol.read(DATA / "contexts" / "mushroom.dat.gz"))


def computed(sizes, members):
    return ComputedGroups(
        attributes=pd.DataFrame(index=np.arange(members.max() + 1)),
        group_attributes=pd.DataFrame(index=pd.RangeIndex(len(sizes))),
        members=Rows(offsets_of(sizes), members.astype(np.int32)),
    )


def copies(groups, count):
    shifted = [groups.members.items + copy * groups.n_entities for copy in range(count)]
    return computed(np.tile(groups.members.sizes(), count), np.concatenate(shifted))


def readings_row(name, groups):
    groups = replace(groups)
    seconds = {"leaders": timed(lambda: groups.lead_kinds)[0]}
    seconds["bridges"] = timed(lambda: groups.bridge_scores)[0]
    seconds["lattice"], lattice = timed(lambda: ol.lattice(groups, kind="auto"))
    seconds["hierarchy"] = timed(lambda: (lattice.dominance, lattice.levels))[0]
    seconds["names"] = timed(lambda: (groups.group_names, lattice.ids, lattice.names))[0]
    return {
        "groups": name,
        "memberships": groups.n_memberships,
        "concepts": f"{lattice.n_concepts:,}{'' if lattice.full else ' labelled'}",
        **{f"{stage}, s": round(value, 3) for stage, value in seconds.items()},
    }


def readings(large):
    marvel = ol.read(DATA / "networks" / "marvel-bimodal-edges.csv.gz", two_mode=True)
    readings_row("compiling", marvel)
    yield readings_row("Marvel", marvel)
    yield readings_row("Caltech36", ol.affiliations(network("Caltech36.edges.txt")))
    star = ol.read([(0, leaf) for leaf in range(1, 200_001)])
    yield readings_row("star of 200,000", ol.affiliations(star))
    yield readings_row("one group", computed(np.array([200_000]), np.arange(200_000)))
    dblp = ol.affiliations(network("com-dblp.ungraph.txt.gz"))
    yield readings_row("com-dblp", dblp)
    if large:
        yield readings_row("com-dblp, ten copies", copies(dblp, 10))


def main(large=False):
    show("Lattice with covers and labels, one thread", list(lattices()))
    show("Readings of affiliations, one thread", list(readings(large)))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--large", action="store_true", help="add ten copies of com-dblp")
    main(parser.parse_args().large)
