"""A network together with its analyses: reading them, and all that there is to say of them."""

from collections.abc import Collection
from typing import Any

import numpy as np

from ..analytics.core.network import Network
from ..analytics.core.result import counted
from ..analytics.core.two_mode import TwoModeNetwork
from ..store.catalog import StoredNetwork
from ..store.connection import Connection
from ..store.read import Reader, read_network
from ..store.schema import NETWORK
from . import KINDS, kind_named, missing
from .affiliations import group_sections
from .groups import GROUP_VIEWS, NAMED, Top, entity_links, main_groups, share_in_words
from .record import Results, Views
from .sections import Section, Sentence

ENTITY = "An entity is one of the people or things in the data"
VIEWS: Views = {Network: {"network": "networks:draw_network"}, TwoModeNetwork: GROUP_VIEWS}


def read_results(
    connection: Connection, stored: StoredNetwork, kinds: Collection[str]
) -> dict[str, Any]:
    """A network and these analyses of it, with the names and properties that analysts gave them."""
    records = [kind_named(kind) for kind in kinds]
    if absent := sorted(set(kinds) - stored.parts.keys()):
        raise missing(stored.name, absent[0])
    results: dict[str, Any] = {NETWORK: read_network(connection, stored, annotated=True)}
    for kind in records:
        reader = Reader(connection, stored, stored.parts[kind.name])
        results[kind.name] = kind.restore(reader, results[NETWORK])
    return results


def all_sections(results: Results) -> list[Section]:
    """What there is to say of a network and each of its analyses."""
    network = results[NETWORK]
    others = [s for kind in KINDS if kind in results for s in kind_named(kind).sections(results)]
    if isinstance(network, Network):
        return [_one_mode(network, others), *others]
    if "affiliations" not in results:  # its groups are there before any analysis
        given = group_sections(network, leading=main_groups(results) is None)
        others += [section._replace(printed=False) for section in given]
    said = f"The network has {network.size_in_words}."
    meaning = f"{ENTITY}, and the groups came with it."
    return [Section("Network", [said], meaning, printed=False), *others]


def _one_mode(network: Network, others: list[Section]) -> Section:
    size = f"{counted(network.n_entities, 'entity')} and {counted(network.n_links, 'link')}"
    said: list[Sentence] = [f"The network has {size}."]
    parts = np.unique(network.components, return_counts=True)[1]
    if len(parts) > 1:
        said.append(
            f"It falls into {len(parts):,} components that no link joins, and the largest holds "
            f"{share_in_words(parts.max() / network.n_entities)} of the entities."
        )
    degrees = network.positive.degrees
    if left_out := network.n_links - network.positive.n_links:
        said.append(f"This page leaves out the {counted(left_out, 'link')} of weight 0 or less.")
    top = Top.of(degrees, NAMED)
    if len(top.positions):
        counts = (f"{count:,}" for count in degrees[top.positions])
        links = entity_links(network, top.positions)
        said.append(top.sentence("The most links are those of", links, counts))
    if not others:
        said.append("It has not been analysed yet.")
    mapped = any(section.family and section.family.groups.n_groups for section in others)
    pictures = [] if mapped else [(network, "network")]
    meaning = f"{ENTITY}, and a link joins two of them."
    return Section("Network", said, meaning, pictures, printed=False)
