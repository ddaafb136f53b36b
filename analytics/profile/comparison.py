"""A network beside random ones of its size: which of its features are more than chance."""

import math
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from .._util.arrays import Floats, Ints, Rows
from .._util.checks import generator, one_of
from .._util.progress import progress
from ..affiliations import affiliations
from ..core.network import Network
from ..core.triangles import local_measures
from ..core.two_mode import AnyNetwork, TwoModeNetwork
from ..generators.classic import (
    attach_newcomers,
    burn_forest,
    curveball,
    erdos_renyi,
    rewired,
    small_world,
)
from ..generators.inner_products import fit_vectors
from .distances import quick_distances

LINK_MEASURES = (
    *("links", "max_degree", "triangles", "transitivity", "mean_clustering", "assortativity"),
    *("giant_share", "mean_distance"),
)
GROUP_MEASURES = (
    *("nestedness", "repeated_pairs", "ranked_pairs", "hierarchy_depth"),
    *("top_bridge_score", "mean_bridge_score"),
)
MEASURES = (*LINK_MEASURES, "large_affiliations", "largest_affiliation", *GROUP_MEASURES)
ENTITY_MEASURES = ("bridge_score", "below")
SIGNIFICANCE = 0.05
SMALL_WORLD_P = 0.1  # Watts and Strogatz's p
BACKWARD_SHARE = 0.32 / 0.37  # a forest fire's backward burning, as a share of its forward burning
DIMENSIONS = 8
OVERLAP_WORK = 10_000_000  # past this many multiplications, overlaps come from a sample of rows
MODELS = (
    *("rewired", "erdos_renyi", "preferential_attachment", "watts_strogatz"),
    *("forest_fire", "inner_product"),
)


def sampler(model: str, network: Network) -> Callable[[int], Network]:
    """A function that draws, from a seed, a network of one of the `MODELS` to match this one."""
    n, m = network.n_entities, network.n_links
    match model:
        case "rewired":
            return lambda seed: rewired(network, seed=seed)
        case "preferential_attachment":
            return lambda seed: attach_newcomers(n, m, generator(seed))
        case "watts_strogatz":
            return lambda seed: small_world(n, m, SMALL_WORLD_P, generator(seed))
        case "forest_fire":
            return partial(_nearest_fire, n, m)
        case "inner_product" if m:  # without links there is nothing to fit
            fit = fit_vectors(network, min(DIMENSIONS, n))
            return lambda seed: fit.resample(seed=seed)
    return lambda seed: erdos_renyi(n, m=m, seed=seed)


def _nearest_fire(n: int, m: int, seed: int) -> Network:
    """Adjust the burning until a fire has m links to within 2%, or take the nearest of 40."""
    rng, forward, step = generator(seed), 0.0, 0.25
    nearest = fire = burn_forest(n, forward, forward, n, rng)
    assert nearest is not None  # without burning, it is a tree
    for _ in range(40):
        if abs(nearest.n_links - m) <= 0.02 * m:
            break
        too_many = fire is None or fire.n_links > m
        forward = max(forward - step, 0) if too_many else min(forward + step, 1)
        step = max(0.75 * step, 0.002)
        fire = burn_forest(n, forward, BACKWARD_SHARE * forward, 2 * m, rng)
        if fire is not None and abs(fire.n_links - m) < abs(nearest.n_links - m):
            nearest = fire
    return nearest


def model_names(network: AnyNetwork, against: str | Iterable[str]) -> tuple[str, ...]:
    """The models asked for, each once. The one that keeps every degree is always the first."""
    known = ["curveball"] if isinstance(network, TwoModeNetwork) else list(MODELS)
    typed = against if isinstance(against, Iterable) and not isinstance(against, str) else [against]
    names = [one_of("against", str(name).replace("-", "_"), known) for name in typed]
    return tuple(dict.fromkeys([known[0], *names])) if names else ()


@dataclass(frozen=True, kw_only=True)
class ChanceTest:
    """Measures the groups of a network and of its models' samples in one way."""

    samples: int
    min_size: int
    min_groups: int
    trim: bool
    seed: int
    threads: int | None

    def run(
        self, network: AnyNetwork, models: Iterable[str]
    ) -> tuple[dict[str, Any], dict[str, pd.DataFrame]]:
        """The summary of the network's groups, and the curves `samples` and `entity_tests`."""
        positive = network.positive
        summary, groups = self._measure_groups(positive)
        degrees = positive.degrees if isinstance(positive, Network) else groups.groups.sizes()
        tally = _EntityTally(degrees, entity_measures(groups, self.min_groups))
        rows = []
        for model in models:
            with progress(f"Sampling {model}", self.samples) as advance:
                for row, sample in self._draw(network, model):
                    measures, groups = self._measure_groups(sample)
                    rows.append({"model": model, **row, **measures})
                    if model in ("rewired", "curveball"):
                        tally.add(entity_measures(groups, self.min_groups))
                    advance(1)
        kept = [name for name in MEASURES if name in rows[0]]
        table = pd.DataFrame(rows)[["model", *kept]].astype(dict.fromkeys(kept, float))
        return summary, {"samples": table, "entity_tests": tally.to_frame()}

    def _draw(self, network: AnyNetwork, model: str) -> Iterator[tuple[dict[str, Any], AnyNetwork]]:
        """For each sample, the measures of its links, and the network to find its groups in."""
        rng = generator(self.seed, *model.encode())
        if isinstance(network, TwoModeNetwork):
            for seed in rng.integers(2**62, size=self.samples).tolist():
                yield {}, curveball(network.positive, seed=seed)
            return
        draw = sampler(model, network)
        # Groups lie among the positive links, so they are compared with samples of those alone.
        draw_positive = None if network.positive is network else sampler(model, network.positive)
        for _ in range(self.samples):
            sample = draw(seed := int(rng.integers(2**62)))
            row = local_measures(sample) | quick_distances(sample, rng, self.threads)
            yield row, draw_positive(seed) if draw_positive else sample

    def _measure_groups(self, network: AnyNetwork) -> tuple[dict[str, Any], TwoModeNetwork]:
        if isinstance(network, TwoModeNetwork):
            return group_measures(network, self.min_groups), network
        groups = affiliations(network, trim=self.trim, threads=self.threads)
        sizes = groups.members.sizes()
        counts = {
            "large_affiliations": int((sizes >= self.min_size).sum()),
            "largest_affiliation": int(sizes.max(initial=0)),
        }
        return counts | group_measures(groups, self.min_groups), groups


class _EntityTally:
    """Sets each entity's measures against those of all entities of its degree in the samples.

    A shuffle that keeps degrees treats those entities alike, so pooling them gives each test many
    more values than there are samples. An entity of degree 0 or 1 is not tested.
    """

    def __init__(self, degrees: Ints, observed: dict[str, Floats]) -> None:
        self.tested = np.flatnonzero(degrees >= 2)
        self.pools = np.unique(degrees[self.tested], return_inverse=True)[1]
        self.observed = {name: values[self.tested] for name, values in observed.items()}
        self.counts = {name: np.zeros((3, len(self.tested))) for name in observed}
        self.samples = 0

    def add(self, sample: dict[str, Floats]) -> None:
        self.samples += 1
        sizes = np.bincount(self.pools)
        starts = (np.cumsum(sizes) - sizes)[self.pools]
        for name, (lower, at_most, total) in self.counts.items():
            values = sample[name][self.tested]
            # Complex numbers sort by their real part and then by their imaginary part.
            drawn, own = np.sort(self.pools + 1j * values), self.pools + 1j * self.observed[name]
            lower += np.searchsorted(drawn, own, "left") - starts
            at_most += np.searchsorted(drawn, own, "right") - starts
            total += np.bincount(self.pools, values)[self.pools]

    def to_frame(self) -> pd.DataFrame:
        """A row for each tested entity. A measure's `tail` is its p, negative on the low side."""
        count = self.samples * np.bincount(self.pools)[self.pools]
        columns: dict[str, Any] = {"entity": self.tested}
        for name, (lower, at_most, total) in self.counts.items():
            p, sides = _two_sided(at_most, count - lower, count)
            columns |= {name: self.observed[name], f"{name}_mean": total / count}
            columns[f"{name}_tail"] = p * sides
        return pd.DataFrame(columns)


def _two_sided(at_most: Any, at_least: Any, count: Any) -> tuple[Any, Any]:
    """The p of a value, from how many of `count` drawn ones reach it, and its side: -1 or 1."""
    p = np.minimum(2 * (1 + np.minimum(at_most, at_least)) / (1 + count), 1)
    return p, np.where(at_most < at_least, -1, 1)


def compare_measures(observed: Mapping[str, Any], samples: pd.DataFrame) -> pd.DataFrame:
    """The table of `Profile.comparison`."""
    rows = []
    for measure in samples.columns.drop("model"):
        value = np.nan if observed[measure] is None else observed[measure]
        for model, column in samples.groupby("model", sort=False)[measure]:
            drawn = column.dropna()
            low, high, p, verdict = drawn.min(), drawn.max(), np.nan, "undefined"
            if len(drawn) and not np.isnan(value):
                p, side = _two_sided((drawn <= value).sum(), (drawn >= value).sum(), len(drawn))
                verdict = "higher" if side > 0 else "lower"
                if p > SIGNIFICANCE and low <= value <= high:
                    verdict = "within"
            rows.append((measure, model, value, drawn.mean(), drawn.std(), low, high, p, verdict))
    columns = ["measure", "model", "observed", "mean", "sd", "low", "high", "p", "verdict"]
    return pd.DataFrame(rows, columns=columns)


def compare_entities(network: AnyNetwork, tests: pd.DataFrame) -> pd.DataFrame:
    """The table of `Profile.entity_comparison`, from the curve `entity_tests`."""
    from scipy.stats import false_discovery_control

    tables = []
    for name in ENTITY_MEASURES:
        tails, entities = tests[f"{name}_tail"].to_numpy(), tests["entity"].to_numpy()
        q = false_discovery_control(abs(tails))
        columns = {"id": network.ids[entities], "name": network.names[entities], "measure": name}
        columns |= {"observed": tests[name], "mean": tests[f"{name}_mean"], "p": abs(tails), "q": q}
        verdicts = np.select([q > SIGNIFICANCE, tails > 0], ["within", "higher"], "lower")
        tables.append(pd.DataFrame({**columns, "verdict": verdicts}))
    return pd.concat(tables).sort_values("p", kind="stable", ignore_index=True)


def group_measures(groups: TwoModeNetwork, min_groups: int) -> dict[str, Any]:
    """The flat summary. Entities in fewer than `min_groups` groups are not ranked."""
    nested_entities, repeated_pairs, entities_exact = _overlaps(groups.groups, groups.members)
    nested_groups, _, groups_exact = _overlaps(groups.members, groups.groups)
    pairs = math.comb(groups.n_entities, 2) + math.comb(groups.n_groups, 2)
    scores = groups.bridge_scores[groups.groups.sizes() >= 2]
    return {
        "nestedness": (nested_entities + nested_groups) / max(pairs, 1),
        "repeated_pairs": repeated_pairs,
        "overlaps_exact": entities_exact and groups_exact,
        "ranked_pairs": int(entity_measures(groups, min_groups)["below"].sum()),
        "hierarchy_depth": _hierarchy_depth(groups, min_groups),
        "top_bridge_score": float(scores.max()) if len(scores) else None,
        "mean_bridge_score": round(float(scores.mean()), 9) if len(scores) else None,
    }


def entity_measures(groups: TwoModeNetwork, min_groups: int) -> dict[str, Floats]:
    """Each entity's bridge score, and how many of the ranked entities it dominates."""
    order = groups.order
    ranked = order.entities.sizes() * (order.roles.sizes() >= min_groups)
    below = np.bincount(order.above.items, ranked[order.above.owners()], order.roles.n_rows)
    return {"bridge_score": groups.bridge_scores, "below": below[order.entity_roles].astype(float)}


def _overlaps(rows: Rows, columns: Rows) -> tuple[float, int, bool]:
    """Two sums over all pairs of rows, and whether they are exact. `columns` is the transpose.

    The first is that of NODF: the share of the shorter row that the longer one holds, or 0 if
    they are equally long. The second counts the pairs that share two items or more.
    """
    sizes, stride = rows.sizes(), int(np.square(columns.sizes()).sum()) // OVERLAP_WORK + 1
    # Evenly spaced by size, so that a shuffled network with the same sizes uses the same rows.
    chosen = np.argsort(sizes, kind="stable")[stride // 2 :: stride]
    shared = (rows.take(chosen).to_scipy(columns.n_rows) @ columns.to_scipy(rows.n_rows)).tocoo()
    own, other, scale = chosen[shared.row], shared.col, rows.n_rows / max(len(chosen), 1)
    shorter = sizes[own] < sizes[other]
    nested = np.bincount(sizes[own[shorter]], shared.data[shorter])[1:]
    repeated = np.count_nonzero((shared.data >= 2) & (own != other)) / 2
    total = float((nested / np.arange(1, len(nested) + 1)).sum())
    return scale * total, round(scale * repeated), stride == 1


def _hierarchy_depth(groups: TwoModeNetwork, min_groups: int) -> int:
    """The most ranked entities in a chain of which each dominates the next."""
    ranked = groups.order.roles.sizes() >= min_groups
    uppers, lowers = groups.order.steps
    depth, ends = 0, ranked  # the roles that a chain of `depth` + 1 ends at
    while ends.any():
        longer = np.zeros_like(ranked)
        longer[lowers[ends[uppers]]] = True
        depth, ends = depth + 1, longer & ranked
    return depth
