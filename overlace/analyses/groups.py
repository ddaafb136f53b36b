"""What findings, pictures and reports say about overlapping groups of any kind."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from itertools import islice, product
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from ..analytics._util.arrays import Floats, Ints, shared_ranks
from ..analytics.core.entities import Entities, beside
from ..analytics.core.names import added_columns
from ..analytics.core.result import counted
from ..analytics.core.two_mode import ComputedGroups, TwoModeNetwork
from ..store.pull.identity import NODE_LABEL
from .record import Results
from .sections import MOST_ROWS, Link, Section, Sentence, Table

SHOWN = 10  # rows in a table of highlights
NAMED = 3  # examples in a sentence or a cell
RANKED = 1000  # bridges whose order is stored, so that a query for the first few reads no others
GROUP_VIEWS: dict[str, str] = {
    "two-mode": "diagrams:draw_two_mode",
    "affiliations": "networks:draw_affiliations",
    "lattice": "diagrams:draw_lattice",
    "hierarchy": "diagrams:draw_hierarchy",
}
UNDOMINATED = (
    "A leader has nobody above them in the group: no other member is in all of their groups, and "
    "in more."
)


def main_groups(results: Results) -> str | None:
    """The kind of analysis that leads: communities if there are any, or else affiliations."""
    if "communities" in results and results["communities"].n_groups:
        return "communities"
    return "affiliations" if "affiliations" in results else None


class Top(NamedTuple):
    """The positions of the greatest few values above 0. A list of them owns up to a cut tie."""

    positions: Ints
    n_tied: int  # those that equal the last one, and were left out

    @staticmethod
    def of(values: Ints | Floats, count: int) -> Top:
        first = np.argsort(-values, kind="stable")[:count]
        first = first[values[first] > 0]
        as_great = np.count_nonzero(values >= values[first[-1]]) if len(first) else 0
        return Top(first, int(as_great) - len(first))

    @staticmethod
    def of_ranks(ranks: Ints, count: int) -> Top:
        return Top.of(len(ranks) + 1 - ranks, count)

    @property
    def _tie(self) -> str:
        return f"{self.n_tied:,} more {'ties' if self.n_tied == 1 else 'tie'} with the last"

    def titled(self, title: str) -> str:
        return f"{title} ({self._tie})" if self.n_tied else title

    def sentence(self, opening: str, links: list[Link], remarks: Iterable[str]) -> Sentence:
        """'opening A (3); B (2) and C (1).' Names often hold commas, so commas cannot part them."""
        last = f"; {self._tie}." if self.n_tied else "."
        ends = [*["; "] * (len(links) - 2), " and ", last][-len(links) :]
        said: list[str | Link] = [f"{opening} "]
        for link, remark, end in zip(links, remarks, ends, strict=True):
            said += [link, f" ({remark}){end}"]
        return said


def share_in_words(share: float) -> str:
    """A percentage that rounding does not turn into none or all."""
    if 0 < share < 0.01:
        return "under 1%"
    return "over 99%" if 0.99 < share < 1 else f"{share:.0%}"


def first_few(names: list[str]) -> list[str]:
    """A list that fits a cell."""
    return [*names[:NAMED], f"{len(names) - NAMED} more"] if len(names) > NAMED + 1 else names


def shown_names(network: Entities, positions: Ints) -> pd.Index:
    """Names for findings: 'Ann (Person)' where a pull mixed nodes of several labels."""
    names = network.names[positions]
    if NODE_LABEL not in network.attributes:
        return names
    labels = (
        network.attributes[NODE_LABEL].take(positions).astype("str").to_numpy(object, na_value="")
    )
    return pd.Index(
        [f"{n} ({label})" if label else n for n, label in zip(names, labels, strict=True)]
    )


def entity_links(network: Entities, positions: Ints) -> list[Link]:
    names = shown_names(network, positions)
    return [Link("entity", at, name) for at, name in zip(positions.tolist(), names, strict=True)]


def group_links(noun: str, groups: TwoModeNetwork, positions: Iterable[int]) -> list[Link]:
    return [Link(noun, int(at), groups.group_names[at]) for at in positions]


def properties_of(groups: ComputedGroups, terms: Mapping[str, str]) -> pd.DataFrame:
    """The measures that `terms` explains, and then what users added to the stored groups."""
    measures = {key: groups.group_attributes[key].array for key in terms}
    return beside(measures, added_columns(groups.group_ids, groups.annotations))


def reason_columns(table: pd.DataFrame, ids: pd.Index | pd.Series) -> pd.DataFrame:
    """A table of `reasons()` as three lists, or None, for each of the ids. No columns if empty."""
    columns = {"reason": "reasons", "members": "reason_members", "expected": "reason_expected"}
    lists = table.groupby("group", sort=False)[list(columns)].agg(list).rename(columns=columns)
    lists = lists.reindex(ids).reset_index(drop=True).astype(object)
    return lists.where(lists.notna(), None) if len(table) else lists[[]]


def stored_ranking(network: Entities, scores: Floats) -> list[Any] | None:
    """The ids of the entities with the highest scores, if Neo4j can hold them in one list."""
    ids = network.ids[Top.of(scores, RANKED).positions]
    return ids.tolist() if len(ids) and ids.dtype != object else None


def bridge_section(groups: TwoModeNetwork, noun: str) -> Section:
    """Those who are in several affiliations or given groups, ranked by their bridge score."""
    memberships = groups.positive.groups
    scores = groups.bridge_scores * (memberships.sizes() > 1)
    several, top = int(np.count_nonzero(scores)), Top.of(scores, SHOWN // 2)
    rows = Top.of(scores, MOST_ROWS).positions
    table = pd.DataFrame(
        {
            "rank": shared_ranks(scores[rows]),
            "name": pd.Series(entity_links(groups, rows), dtype=object),
            "bridge_score": scores[rows],
            f"{noun}s": memberships.sizes()[rows],
        }
    )
    first = table.head(len(top.positions)).round(2).assign(name=shown_names(groups, top.positions))
    joins = memberships.take(top.positions).to_lists(groups.group_names)
    title = f"Top bridges, by the separate {noun}s that each is in"
    return Section(
        "Bridge scores",
        [f"{counted(several, 'entity')} {'is' if several == 1 else 'are'} in two or more {noun}s."],
        f"An entity's bridge score counts the separate {noun}s that it is in. Those with no other "
        "member in common count 1 each, and near-copies count 1 together.",
        tables=[Table("By bridge score", table, total=several)],
        highlights=[Table(top.titled(title), first.assign(joins=list(map(first_few, joins))))],
        data={"top_bridges": first.assign(joins=joins)},
    )


def hierarchy_section(groups: TwoModeNetwork, noun: str) -> Section:
    order, kinds = groups.order, groups.lead_kinds
    leads = {"single": "held by one member", "tied": "tied between equals", "shared": "shared"}
    counts = [
        f"{words} in {counted(count, noun)}"
        for kind, words in leads.items()
        if (count := int((kinds == kind).sum()))
    ]
    said: list[Sentence] = [f"The lead is {', '.join(counts)}." if counts else "Nobody leads."]
    beneath = order.entities.sizes()[order.above.owners()]
    below = np.bincount(order.above.items, beneath, order.roles.n_rows)[order.entity_roles]
    top = Top.of(below, NAMED)
    if len(top.positions):
        numbers = (f"{count:,.0f}" for count in below[top.positions])
        links = entity_links(groups, top.positions)
        said.append(top.sentence("The most entities are below", links, numbers))
    meaning = (
        "One entity is above another if it is in all of the other's groups and in more, and those "
        "with nobody above them lead. This is a place in the network, and need not be a rank in "
        "life."
    )
    pictures, tables = [(groups, "hierarchy")], [_steps_table(groups)]
    return Section("Hierarchy", said, meaning, pictures, tables, printed=False)


def _steps_table(groups: TwoModeNetwork) -> Table:
    """The nearest pairs, starting with the entities that are in most groups."""
    order = groups.order
    (upper, lower), n_groups, holders = order.steps, order.roles.sizes(), order.entities
    pairs = (
        pair
        for step in np.lexsort([-n_groups[lower], upper, -n_groups[upper]])
        for pair in product(holders.row(upper[step]), holders.row(lower[step]))
    )
    ends = np.array(list(islice(pairs, MOST_ROWS)), int).reshape(-1, 2).T
    sides = dict(zip(("above", "below"), ends, strict=True))
    columns = {
        side: pd.Series(entity_links(groups, at), dtype=object) for side, at in sides.items()
    }
    for side, entities in sides.items():
        columns[f"groups of the one {side}"] = n_groups[order.entity_roles[entities]]
    total = int((holders.sizes()[upper] * holders.sizes()[lower]).sum())
    return Table("Who is directly above whom", pd.DataFrame(columns), total=total)
