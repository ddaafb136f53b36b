"""A network's profile: a flat summary, and the curves behind it."""

from collections.abc import Mapping
from dataclasses import dataclass
from html import escape
from typing import Any

import pandas as pd

from .._util.arrays import Rows
from ..core.errors import InputError, option
from ..core.result import Result, counted
from ..core.triangles import clustering, entity_triangles
from ..core.two_mode import AnyNetwork, TwoModeNetwork
from .comparison import SIGNIFICANCE, compare_entities, compare_measures, entity_measures

AVERAGED = ("mean_distance", "median_distance", "effective_diameter")
FINDINGS = {  # the measures that `findings` tells of, where the profile has them
    "large_affiliations": "Affiliations of {min_size} or more",
    "repeated_pairs": "Pairs who share two groups or more",
    "nestedness": "Nestedness",
    "ranked_pairs": "Pairs of whom one is above the other",
    "mean_bridge_score": "Mean bridge score",
}
VERDICTS = {"higher": "more than", "lower": "less than", "within": "within the range of"}


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Profile(Result):
    """What `profile` measured. A measure that is undefined for the network is None.

    Attributes
    ----------
    summary : mapping
        Each measure's value.
    curves : mapping of DataFrame
        The tables behind the figure. A one-mode network has degrees, eigenvalues, triangles,
        components, hops and conductance, and growth if its links have times. A two-mode one has
        groups and sizes. A comparison adds samples.
    network, against, samples, min_size, min_groups, trim, sources, seed
        As they were given to `profile`.
    """

    _kind = "profile"

    network: AnyNetwork
    summary: Mapping[str, Any]
    curves: Mapping[str, pd.DataFrame]
    community_members: Rows  # for each row of the curve `communities`, its entities
    against: tuple[str, ...]
    samples: int
    min_size: int
    sources: int | None
    seed: int
    # Profiles that were stored before these options existed counted untrimmed affiliations.
    min_groups: int = 2
    trim: bool = False

    def to_dict(self) -> dict[str, Any]:
        """The summary: flat, in plain Python values."""
        return dict(self.summary)

    def to_frame(self) -> pd.DataFrame:
        """A row for each measure: measure, value, and a note on an estimate or a bound."""
        notes = self.notes()
        values = pd.Series(list(self.summary.values()), dtype=object)
        remarks = [notes.get(measure, "") for measure in self.summary]
        return pd.DataFrame({"measure": list(self.summary), "value": values, "note": remarks})

    def notes(self) -> dict[str, str]:
        """A few words on each measure that is not an exact fact about the whole network."""
        found = self.summary
        estimates = [] if found.get("overlaps_exact", True) else ["nestedness", "repeated_pairs"]
        notes = dict.fromkeys(estimates, "estimate")
        if isinstance(self.network, TwoModeNetwork):
            return notes
        scope = ["largest component"] if found["components"] > 1 else []
        sampled, bound = [], []
        if not found["distances_exact"]:
            sampled = [f"estimate from {found['distance_sources']:,} sources"]
        if found["diameter_at_most"] > found["diameter"]:
            bound = [f"lower bound; at most {found['diameter_at_most']:,}"]
        remarks = {
            "power_law_p": ["bootstrap estimate"],
            "power_law_max_degree": ["estimate from alpha"],
            "top_eigenvalue": [] if found["eigenvalues_exact"] else ["estimate"],
            "diameter": scope + bound,
            **{key: scope + sampled for key in found if key.startswith(AVERAGED)},
            "least_conductance": [*scope, "upper bound"],
            "best_community_size": [*scope, "best found"],
            "densification": ["fitted"],
        }
        for key, words in remarks.items():
            if words and found[key] is not None:
                notes[key] = "; ".join(words)
        return notes

    def entities(self) -> pd.DataFrame:
        """A row for each entity: id, name, degree, triangles and clustering.

        For a two-mode network: id, name, groups, bridge_score, and below, which counts the ranked
        entities that it dominates.
        """
        network = self.network
        table = pd.DataFrame({"id": network.ids, "name": network.names})
        if isinstance(network, TwoModeNetwork):
            counts = network.positive.groups.sizes()
            return table.assign(groups=counts, **entity_measures(network.positive, self.min_groups))
        at_entity = entity_triangles(network)
        local = clustering(network.degrees, at_entity)
        return table.assign(degree=network.degrees, triangles=at_entity, clustering=local)

    def communities(self) -> pd.DataFrame:
        """The best-separated set that was found in each doubling of size.

        The columns are size, conductance, whisker and members. A two-mode network has none.
        """
        members = pd.Series(self.community_members.to_lists(self.network.ids), dtype=object)
        return self.curves["communities"].assign(members=members)

    def comparison(self) -> pd.DataFrame:
        """Each measure beside its values in each model's samples.

        The columns are measure, model, observed, the samples' mean, sd, low and high, p and
        verdict. `p` is two-sided: twice the chance of a value as far out on its side. `verdict` is
        "higher" or "lower" if p is at most 0.05 or the value is beyond every sample, and otherwise
        "within".
        """
        return compare_measures(self.summary, self._sampled("samples"))

    def entity_comparison(self) -> pd.DataFrame:
        """Each entity's bridge score and rank beside those of shuffled entities of its degree.

        The degree is its number of links, or in a two-mode network of groups. An entity with under
        two is not tested. The columns are id, name, measure, observed, mean, p, q and verdict, by
        rising p. The measures are bridge_score and below: how many ranked entities it dominates.
        `q` is `p` corrected for testing every entity (Benjamini and Hochberg), and the verdict is
        "within" unless q is at most 0.05.
        """
        return compare_entities(self.network, self._sampled("entity_tests"))

    def findings(self) -> list[str]:
        """Whether the groups, their hierarchy and their bridges are more than chance, in words."""
        if not self.against:
            return []
        table = self.comparison().drop_duplicates("measure").set_index("measure")
        table = table.reindex(list(FINDINGS)).dropna(subset="p")
        shuffled = "links" if self.against[0] == "rewired" else "memberships"
        return [
            f"{FINDINGS[row.Index].format(min_size=self.min_size)}: {_figure(row.observed)}, "
            f"against {_figure(row.low)} to {_figure(row.high)} with the {shuffled} shuffled. "
            f"{_conclusion(row.verdict, row.p)} (p = {row.p:.2g})."
            for row in table.itertuples()
        ]

    def _sampled(self, curve: str) -> pd.DataFrame:
        if curve not in self.curves:
            model = "curveball" if isinstance(self.network, TwoModeNetwork) else "rewired"
            advice = option("against", model)
            raise InputError(f"This profile has no models. Make one with {advice}.")
        return self.curves[curve]

    def _repr_html_(self) -> str:
        return f"<p>{escape(repr(self))}</p>{self.to_frame().to_html(index=False)}"

    def __repr__(self) -> str:
        found = self.summary
        if isinstance(self.network, TwoModeNetwork):
            return f"<Profile: {self.network.size_in_words}, nestedness {found['nestedness']:.3f}>"
        least = "at least " if found["diameter_at_most"] > found["diameter"] else ""
        return (
            f"<Profile: {counted(found['entities'], 'entity')}, {counted(found['links'], 'link')}, "
            f"transitivity {found['transitivity']:.3f}, diameter {least}{found['diameter']:,}>"
        )


def _conclusion(verdict: str, p: float) -> str:
    if verdict != "within" and p > SIGNIFICANCE:
        return f"That is {verdict} than every sample, but they are too few to tell"
    return f"That is {VERDICTS[verdict]} chance"


def _figure(value: float) -> str:
    return f"{value:,.0f}" if value >= 100 else f"{value:.3g}"
