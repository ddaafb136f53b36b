"""The record of what is stored, kept on the OverlaceNetwork and OverlaceAnalysis nodes."""

import json
from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass, field
from datetime import UTC, datetime
from functools import cached_property
from typing import Any, NamedTuple, TypeVar

from .. import __version__
from ..analytics.core.errors import StoreError
from ..analytics.core.ids import suggestions
from .checksums import BLANK, NAME_CHECK
from .connection import Connection, Transaction
from .old_formats import upgraded
from .schema import CHANGES, FORMAT, NETWORK
from .tables import Part

Outcome = TypeVar("Outcome")
OurKeys = dict[str, list[str]]  # the properties that Overlace wrote, by label or relationship type
MOST_RESTARTS = 100  # of a read that writes keep overtaking
IMPLIED_KEYS = ("network", "run", NAME_CHECK, BLANK)  # on any node, whether listed or not

CATALOG = """
MATCH (n:OverlaceNetwork:Overlace) WHERE $names IS NULL OR n.name IN $names
RETURN properties(n),
    COLLECT { MATCH (n)<-[:ANALYSIS_OF]-(a:OverlaceAnalysis) RETURN properties(a) }
ORDER BY n.name
"""


class Pattern(NamedTuple):
    """A stored table of relationships."""

    type: str
    start: str
    end: str | None  # None stands for the user's own nodes
    size: int | None  # None if the record of it is lost
    keys: list[str]


@dataclass(frozen=True)
class StoredPart:
    """A stored network or analysis, as the properties of the node that owns it describe it."""

    properties: Mapping[str, Any]

    @cached_property
    def layout(self) -> dict[str, Any]:
        return upgraded(json.loads(self.properties["layout"]), self.properties)

    @property
    def run(self) -> str:
        return self.properties["run"]

    @property
    def parameters(self) -> dict[str, Any]:
        return self.layout["parameters"]

    @property
    def details(self) -> dict[str, Any]:
        return self.layout["details"]

    @property
    def labels(self) -> dict[str, list[str]]:
        """The keys that were written on the nodes of each label."""
        return self.layout["labels"]

    @property
    def patterns(self) -> list[Pattern]:
        return [Pattern(*pattern) for pattern in self.layout["patterns"]]

    @property
    def keys(self) -> OurKeys:
        on_nodes = {label: [*keys, *IMPLIED_KEYS] for label, keys in self.labels.items()}
        return on_nodes | {pattern.type: [*pattern.keys, "run"] for pattern in self.patterns}

    @property
    def size(self) -> int:
        """Its nodes and relationships together."""
        return self.layout["size"]


@dataclass(frozen=True)
class StoredNetwork:
    """The record of the network `name`: in `parts`, of itself and each analysis, by kind."""

    name: str
    parts: dict[str, StoredPart] = field(repr=False)

    @property
    def network(self) -> StoredPart:
        """The record of the network itself."""
        return self.parts[NETWORK]

    @property
    def two_mode(self) -> bool:
        """Whether it holds memberships of given groups, and not links."""
        return self.network.properties["two_mode"]

    @property
    def analyses(self) -> list[str]:
        """The kinds of analysis that are stored with it."""
        return [kind for kind in self.parts if kind not in (NETWORK, CHANGES)]

    @property
    def main_kind(self) -> str | None:
        """The analysis whose groups are meant by default: communities, if there are any."""
        if "communities" in self.parts and self.parts["communities"].properties["communities"]:
            return "communities"
        return "affiliations" if "affiliations" in self.parts else None

    @property
    def shape(self) -> str | None:
        """A digest of its ids, links and weights as written; None if its format is too new."""
        readable = self.network.properties["format"] <= FORMAT
        return self.network.details["shape"] if readable else None

    @property
    def runs(self) -> list[str]:
        """The values of `run` that its current nodes have."""
        return list(self.network.properties["runs"])

    @property
    def version(self) -> tuple[list[str], str | None]:
        """Its runs and its revision, of which every write changes at least one."""
        return self.runs, self.network.properties.get("revision")


Catalog = dict[str, StoredNetwork]


def merged_keys(several: Iterable[OurKeys]) -> OurKeys:
    merged: OurKeys = {}
    for keys in several:
        merged |= {table: sorted({*merged.get(table, ()), *own}) for table, own in keys.items()}
    return merged


def owner_properties(name: str, part: Part) -> dict[str, Any]:
    """The properties of the OverlaceNetwork or OverlaceAnalysis node that stands for a part."""
    patterns = [
        Pattern(table.type, table.start, table.end or None, len(table), list(table.stored))
        for table in part.relationships
    ]
    own = {"name": name, "format": FORMAT}
    if part.kind != NETWORK:
        own = {"name": f"{part.kind} of {name}", "kind": part.kind}
    own |= {"network": name, "run": part.run, "created": datetime.now(UTC), "version": __version__}
    given = {**part.parameters, **part.summary, **own}
    properties = {key: value for key, value in given.items() if value is not None}
    layout = {
        "format": FORMAT,
        "keys": [*properties, "layout", "runs", "seconds"],
        "labels": {nodes.label: list(nodes.stored) for nodes in part.nodes},
        "counts": {nodes.label: len(nodes) for nodes in part.nodes},
        "patterns": patterns,
        "size": part.size,
        "parameters": part.parameters,
        "details": part.details,
    }
    return {**properties, "layout": json.dumps(layout)}


def _catalog_within(tx: Transaction, names: Collection[str] | None) -> Catalog | None:
    """What a transaction sees, or None if it sees only half of a commit."""
    catalog = {}
    for network, analyses in tx.run(CATALOG, names=None if names is None else list(names)):
        name = network["name"]
        if network.get("format", 0) > FORMAT:
            if names is not None:
                raise StoreError(
                    f"The network {name!r} is in format {network['format']}, and this Overlace "
                    f"({__version__}) reads formats up to {FORMAT}. Upgrade Overlace."
                )
            analyses = []  # it can still be listed
        elif not all(
            "layout" in owner and owner.get("run") in network.get("runs", ())
            for owner in [network, *analyses]
        ):
            return None
        by_kind = {owner["kind"]: owner for owner in sorted(analyses, key=lambda a: a["kind"])}
        parts = {kind: StoredPart(owner) for kind, owner in {NETWORK: network, **by_kind}.items()}
        catalog[name] = StoredNetwork(name, parts)
    return catalog


def read_catalog(connection: Connection, names: Collection[str] | None = None) -> Catalog:
    """What is stored under these names, or under all."""
    for _ in range(MOST_RESTARTS):
        catalog = connection.on_leader().reading(lambda tx: _catalog_within(tx, names))
        if catalog is not None:
            return catalog
    raise StoreError(
        "Overlace's own properties on an OverlaceNetwork or its analyses were changed."
    )


def find_network(connection: Connection, catalog: Catalog, name: str) -> StoredNetwork:
    """The network of this name, or an error that suggests others."""
    if name in catalog:
        return catalog[name]
    hint = suggestions(name, list(read_catalog(connection)))
    hint = hint or " `overlace list` shows what is stored."
    raise StoreError(f"There is no stored network {name!r}.{hint}")


def read_consistently(
    connection: Connection, names: Collection[str] | None, read: Callable[[Catalog], Outcome]
) -> Outcome:
    """The outcome of `read` from a span of time in which these networks did not change.

    Neo4j has no snapshots, so the catalog is read before and after, in transactions of their own.
    """
    before = read_catalog(connection, names)
    for _ in range(MOST_RESTARTS):
        try:
            outcome = read(before)
        except Exception:  # half of a network can fail in any way
            if _versions(after := read_catalog(connection, names)) == _versions(before):
                raise
        else:
            if _versions(after := read_catalog(connection, names)) == _versions(before):
                return outcome
        before = after
    raise StoreError("The network keeps changing while it is read. Try again when writes end.")


def read_one_consistently(
    connection: Connection, name: str, read: Callable[[StoredNetwork], Outcome]
) -> Outcome:
    """`read_consistently`, for one network that must be there."""
    return read_consistently(
        connection, [name], lambda catalog: read(find_network(connection, catalog, name))
    )


def _versions(catalog: Catalog) -> list[Any]:
    return [
        (stored.version, [part.properties.get("run") for part in stored.parts.values()])
        for stored in catalog.values()
    ]
