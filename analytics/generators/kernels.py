"""Kernel random graphs: entities are vectors, and a kernel gives each pair's chance of a link.

After Mihail, Amanatidis and Young, "Kernel Models for Complex Networks". A sampler flips a coin for
every pair, mostly without visiting every pair, and yields the `pair_keys` of the links. It leaves
out the pairs among the first `old` vectors, which a growing network has decided already.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any

import numpy as np
import pandas as pd
from numpy.random import Generator
from numpy.typing import ArrayLike

from .._util.arrays import Floats, Ints, pair_keys, unpack_pairs
from .._util.checks import generator, positive
from .._util.progress import log, progress
from ..core.errors import InputError, LimitError
from ..core.network import Network
from .build import MOST_DRAWN, check_links, entity_count, link_fields, n_pairs, pairs_at, successes

BLOCK = 1 << 16  # pairs evaluated at once, few enough to stay in the processor's cache
CONTRACT = "It gets arrays of vectors and must reduce the last axis, as (x * y).sum(axis=-1) does."

Kappa = Callable[[Floats, Floats], Any]
Distribution = Callable[[Generator, int], ArrayLike]
Scale = float | Callable[[int], float]


@dataclass
class LinkChances:
    """The probabilities kappa(x, y) / g of links between vectors, clipped to [0, 1]."""

    kappa: Kappa
    vectors: Floats
    g: float
    clipped: bool = False  # whether any probability so far lay outside [0, 1]

    @cached_property
    def columns(self) -> Floats:
        """The vectors stored by coordinate, so that NumPy's inner loops run along the pairs."""
        return np.asfortranarray(self.vectors)

    def evaluate(self, first: Floats, second: Floats) -> tuple[Floats, float]:
        """Kappa itself on vectors that broadcast together, and its greatest value there."""
        try:
            values = np.asarray(self.kappa(first, second), np.float64)
        except ValueError as error:
            raise InputError(f"The kernel failed ({error}). {CONTRACT}") from error
        if values.shape != np.broadcast_shapes(first.shape[:-1], second.shape[:-1]):
            raise InputError(f"The kernel gave an array of shape {values.shape}. {CONTRACT}")
        least, most = values.min(initial=0), values.max(initial=0)
        if not math.isfinite(most - least):
            raise InputError("The kernel gave a value that is not finite. Cap it, or mend it.")
        self.clipped |= bool(least < 0 or most > self.g)
        return values, float(most)

    def values(self, first: Ints, second: Ints) -> Floats:
        return self.evaluate(self.vectors.take(first, 0), self.vectors.take(second, 0))[0]

    def chances(self, first: Ints, second: Ints) -> Floats:
        return np.clip(self.values(first, second) / self.g, 0, 1)

    def flip(self, first: Ints, second: Ints, rng: Generator) -> Ints:
        """The keys of those pairs whose coin comes up."""
        return pair_keys(first, second)[rng.random(len(first)) < self.chances(first, second)]


Sampler = Callable[[LinkChances, int, Generator], Iterator[Ints]]


def every_pair(odds: LinkChances, old: int, rng: Generator) -> Iterator[Ints]:
    """Evaluate the kernel on all pairs, a block of rows at a time."""
    n, start = len(odds.vectors), old
    with progress("Linking pairs", n_pairs(n) - n_pairs(old)) as advance:
        while start < n:
            stop = min(start + max(1, BLOCK // max(start, 256)), n)
            # Pairs within the block are listed, so that the kernel never sees a vector twice.
            lower, higher = pairs_at(np.arange(n_pairs(stop - start)))
            yield odds.flip(start + lower, start + higher, rng)
            values, most = odds.evaluate(odds.columns[None, :start], odds.columns[start:stop, None])
            ceiling = min(most, odds.g)
            rows, lower = np.divmod(successes(values.size, ceiling / odds.g, rng), start)
            kept = rng.random(len(rows)) * ceiling < values[rows, lower]
            yield pair_keys(lower, start + rows)[kept]
            advance(n_pairs(stop) - n_pairs(start))
            start = stop


def below_bound(bound: float, odds: LinkChances, old: int, rng: Generator) -> Iterator[Ints]:
    """Visit each pair with the greatest probability that any can have, and thin those out."""
    ceiling = min(bound, odds.g)
    start, stop = n_pairs(old), n_pairs(len(odds.vectors))
    stride = math.ceil(min(BLOCK * odds.g / ceiling, stop + 1))
    with progress("Linking pairs", stop - start) as advance:
        for first in range(start, stop, stride):
            count = min(stride, stop - first)
            lower, higher = pairs_at(first + successes(count, ceiling / odds.g, rng))
            values = odds.values(lower, higher)
            if values.max(initial=0) > bound:
                raise InputError(
                    f"The kernel reached {values.max():g}, above its bound of {bound:g}. "
                    "Raise the bound, or leave it out."
                )
            yield pair_keys(lower, higher)[rng.random(len(values)) * ceiling < values]
            advance(count)


def within_radius(radius: float, odds: LinkChances, old: int, rng: Generator) -> Iterator[Ints]:
    """Visit only the pairs that a k-d tree finds within a Euclidean distance."""
    from scipy.spatial import KDTree

    tree, n = KDTree(odds.vectors), len(odds.vectors)
    probes = odds.vectors[:: n // 1000 + 1]
    near = tree.query_ball_point(probes, radius, return_length=True).sum() - len(probes)
    check_links(near * n / max(2 * len(probes), 1), "Lower n or radius.")
    pairs = tree.query_pairs(radius, output_type="ndarray")
    for lower, higher in in_blocks(np.sort(pair_keys(*pairs.T)[pairs[:, 1] >= old])):
        yield odds.flip(lower, higher, rng)


def in_blocks(keys: Ints) -> Iterator[tuple[Ints, Ints]]:
    """The lower and the higher ends of these pairs, a block at a time."""
    for start in range(0, len(keys), BLOCK):
        yield unpack_pairs(keys[start : start + BLOCK])


@dataclass(frozen=True)
class KernelModel:
    """A kernel, a distribution of vectors and a scale g(n), with a sampler that suits them."""

    kappa: Kappa
    distribution: Distribution
    g: Scale
    sampler: Sampler

    def odds(self, vectors: Floats) -> LinkChances:
        g = self.g(len(vectors)) if callable(self.g) else self.g
        return LinkChances(self.kappa, vectors, positive("g", g))

    def links(self, odds: LinkChances, rng: Generator, old: int = 0) -> Ints:
        """The keys of the links, but for those among the first `old` vectors."""
        blocks, count = [np.empty(0, np.int64)], 0
        for block in self.sampler(odds, old, rng):
            blocks.append(block)
            count += len(block)
            if count > MOST_DRAWN:
                raise LimitError(f"The kernel made over {MOST_DRAWN:,} links. Lower n, or raise g.")
        return np.concatenate(blocks)

    def network(self, odds: LinkChances, keys: Ints) -> KernelNetwork:
        if odds.clipped:
            log.warning("Some link probabilities lay outside 0 to 1, and were clipped.")
        table = coordinates(odds.vectors).rename_axis("id")
        links = link_fields(keys)
        return KernelNetwork(attributes=table, vectors=odds.vectors, model=self, **links)

    def sample(self, vectors: Floats, rng: Generator) -> KernelNetwork:
        odds = self.odds(vectors)
        return self.network(odds, self.links(odds, rng))


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class KernelNetwork(Network):
    """A network from `kernel` or `inner_product`, which knows its model and so can `grow`.

    Attributes
    ----------
    vectors : ndarray
        A row for each entity: the same values as the attributes x1, x2, ...
    """

    vectors: Floats
    model: KernelModel


def coordinates(vectors: Floats) -> pd.DataFrame:
    return pd.DataFrame(vectors, columns=[f"x{axis + 1}" for axis in range(vectors.shape[1])])


def _check_vectors(values: Any, n: int | None) -> Floats:
    try:
        vectors = np.array(values, np.float64, order="C")
    except (TypeError, ValueError) as error:
        raise InputError(f"vectors must be rows of numbers, all of one length: {error}") from None
    vectors = vectors[:, None] if vectors.ndim == 1 else vectors
    if vectors.ndim != 2 or not vectors.shape[1] or n not in (None, len(vectors)):
        rows = "a row for each entity" if n is None else f"{n:,} rows"
        raise InputError(f"vectors must have {rows}, not the shape {vectors.shape}.")
    if not np.isfinite(vectors).all():
        row = np.isfinite(vectors).all(axis=1).argmin()
        raise InputError(f"vectors must be finite, and row {row} is {vectors[row].tolist()}.")
    return vectors


def first_vectors(
    n: int | None, vectors: ArrayLike | Distribution, rng: Generator
) -> tuple[Floats, Distribution]:
    """The vectors to start with, and where more come from: given ones are drawn again."""
    if callable(vectors):
        return _check_vectors(vectors(rng, entity_count(n)), n), vectors
    given = _check_vectors(vectors, None if n is None else entity_count(n))
    return given, partial(_draw_again, given)


def _draw_again(vectors: Floats, rng: Generator, n: int) -> Floats:
    if not len(vectors):
        raise InputError("There are no vectors to draw more from. Give a distribution.")
    return rng.choice(vectors, n)


def kernel(
    n: int | None = None,
    *,
    kappa: Kappa,
    vectors: ArrayLike | Distribution,
    g: Scale = 1.0,
    bound: float | None = None,
    radius: float | None = None,
    seed: int | None = None,
) -> KernelNetwork:
    """Link each pair of vectors x and y independently, with probability kappa(x, y) / g.

    Probabilities are clipped to [0, 1], with a warning. All pairs are evaluated, unless a `bound`
    or a `radius` is given.

    Parameters
    ----------
    n : int, optional
        The number of entities, if `vectors` is a function.
    kappa : function
        It is symmetric, gets two arrays of vectors that broadcast together, and reduces their last
        axis.
    vectors : array or function
        A row for each entity, or a function (rng, n) that draws such an array.
    g : float or function
        The scale that divides every probability: a number, or a function of n.
    bound : float, optional
        The most that kappa can be. Only a share bound / g of the pairs is then evaluated.
    radius : float, optional
        The Euclidean distance beyond which kappa is 0. Only nearer pairs are then evaluated.
    seed : int, optional

    Returns
    -------
    KernelNetwork
        The coordinates are its entities' attributes x1, x2, ...

    Examples
    --------
    >>> def near(x, y):
    ...     return abs(x - y).sum(axis=-1) <= 1
    >>> ol.generate.kernel(vectors=[0, 1, 2, 5], kappa=near)
    <Network: 4 entities, 2 links>
    """
    if not callable(kappa):
        raise InputError(f"kappa must be a function of two arrays of vectors, not {kappa!r}.")
    if bound is not None and radius is not None:
        raise InputError("Give the kernel a bound or a radius, not both.")
    sampler: Sampler = every_pair
    if bound is not None:
        sampler = partial(below_bound, positive("bound", bound))
    elif radius is not None:
        sampler = partial(within_radius, positive("radius", radius))
    rng = generator(seed)
    drawn, distribution = first_vectors(n, vectors, rng)
    model = KernelModel(kappa, distribution, g, sampler)
    odds, pairs = model.odds(drawn), np.triu_indices(min(len(drawn), 30), 1)
    if not np.allclose(odds.values(*pairs), odds.values(*pairs[::-1])):
        raise InputError("The kernel must be symmetric, and kappa(x, y) is not kappa(y, x).")
    return model.sample(drawn, rng)


def grow(network: KernelNetwork, n: int, *, seed: int | None = None) -> KernelNetwork:
    """Grow a kernel `network` to `n` entities, with exactly the law of one drawn at that size.

    It must come straight from `kernel`, `inner_product` or `grow`. The old entities keep their
    positions and vectors. Where g grows with n, as it does at a fixed mean degree, each old link
    survives with the ratio of its new probability to its old. The same `seed` gives the same.
    """
    if not isinstance(network, KernelNetwork):
        raise InputError("Only a network straight from kernel() or inner_product() can grow.")
    model, old = network.model, network.n_entities
    n = entity_count(n, least=old)
    rng = generator(seed, old, n)  # a new stream, or the first seed would repeat the old vectors
    added = _check_vectors(model.distribution(rng, n - old), n - old)
    before, after = model.odds(network.vectors), model.odds(np.vstack([network.vectors, added]))
    if after.g < before.g:
        raise InputError(f"g must not fall as n grows, but goes from {before.g:g} to {after.g:g}.")
    ends = network.sources, network.targets
    survive = rng.random(network.n_links) * before.chances(*ends) < after.chances(*ends)
    keys = np.concatenate([pair_keys(*ends)[survive], model.links(after, rng, old)])
    return model.network(after, keys)
