"""The inner-product kernel: sampled in time proportional to the links, and fitted to a network."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd
from numpy.random import Generator
from numpy.typing import ArrayLike

from .._util.arrays import Flags, Floats, Ints, distinct, link_keys, offsets_of, pair_keys
from .._util.checks import generator, positive, whole_number
from ..core.entities import beside
from ..core.errors import InputError, option
from ..core.network import Network, one_mode
from ..core.result import Result, counted
from .build import check_links, link_fields, n_pairs
from .kernels import (
    BLOCK,
    Distribution,
    KernelModel,
    KernelNetwork,
    LinkChances,
    Scale,
    coordinates,
    every_pair,
    first_vectors,
    in_blocks,
)

MOST_LIGHT_PRODUCT = 0.5  # of two vectors' lengths; a heavier pair is drawn by itself
WAY_OUT = "Take fewer entities, or a lower mean degree."


def dirichlet(dimensions: int = 4, alpha: float = 0.2) -> Distribution:
    """A distribution of `vectors` for `kernel` or `inner_product`: shares that sum to 1.

    A vector has `dimensions` shares, and the smaller `alpha` is, the more one of them dominates.
    """
    alphas = [positive("alpha", alpha)] * whole_number("dimensions", dimensions, least=1)
    return partial(_dirichlet, alphas)


def _dirichlet(alphas: list[float], rng: Generator, n: int) -> Floats:
    return rng.dirichlet(alphas, n)


def inner_product(
    n: int | None = None,
    *,
    vectors: ArrayLike | Distribution | None = None,
    g: Scale | None = None,
    mean_degree: float | None = None,
    signs: ArrayLike | None = None,
    approximate: bool = False,
    seed: int | None = None,
) -> KernelNetwork:
    """Link each pair of vectors x and y independently, with probability x . y / g.

    The sample is exact. For vectors without negative entries, the time is proportional to the
    number of links.

    Parameters
    ----------
    n, vectors, g
        As for `kernel`. By default the vectors are `dirichlet()`, and g is 1.
    mean_degree : float, optional
        Set g so as to give this mean degree, before clipping.
    signs : sequence, optional
        +1 or -1 for each coordinate's term in the product.
    approximate : bool
        Use the fastRG approximation, which links a pair with probability 1 - exp(-x . y / g). It
        takes no negative entries.
    seed : int, optional

    Returns
    -------
    KernelNetwork
        The coordinates are its entities' attributes x1, x2, ...

    Examples
    --------
    >>> ol.generate.inner_product(vectors=[[1, 0], [1, 0], [0, 1]]).links()
       source  target  weight
    0       0       1     1.0
    """
    if g is not None and mean_degree is not None:
        raise InputError(f"Give {option('g')} or {option('mean_degree')}, not both.")
    rng = generator(seed)
    drawn, distribution = first_vectors(n, dirichlet() if vectors is None else vectors, rng)
    dimensions = drawn.shape[1]
    signs = np.ones(dimensions) if signs is None else signs
    if np.shape(signs) != (dimensions,) or not np.isin(signs, [-1, 1]).all():
        raise InputError(f"signs must be +1 or -1 for each of {dimensions} coordinates: {signs!r}.")
    weights = np.array(signs, np.float64)
    if mean_degree is not None:
        g = _scale_for(positive("mean_degree", mean_degree), drawn, weights)
    sampler = partial(_fast_rg, weights) if approximate else _sample_exactly
    model = KernelModel(partial(_product, weights), distribution, 1.0 if g is None else g, sampler)
    return model.sample(drawn, rng)


def _product(signs: Floats, first: Floats, second: Floats) -> Floats:
    return np.einsum("...k,...k->...", first if signs.min() > 0 else first * signs, second)


def _scale_for(mean_degree: float, vectors: Floats, signs: Floats) -> Scale:
    n = len(vectors)
    if mean_degree > n - 1:
        raise InputError(f"A mean degree of {mean_degree:g} needs more than {n:,} entities.")
    mean_product = (vectors.sum(axis=0) ** 2 - (vectors**2).sum(axis=0)) @ signs / (n * (n - 1))
    if mean_product <= 0:
        raise InputError("The mean product is not above 0, so give g in place of mean_degree.")
    return partial(_in_proportion, mean_product / mean_degree)


def _in_proportion(slope: float, n: int) -> float:
    return slope * (n - 1)


def _sample_exactly(odds: LinkChances, old: int, rng: Generator) -> Iterator[Ints]:
    """Propose pairs by a Poisson process that is a little too generous, and thin them out."""
    sizes = abs(odds.vectors) / math.sqrt(odds.g)
    lengths = np.sqrt(np.einsum("ik,ik->i", sizes, sizes))
    # With this boost, 1 - exp(-boost u) >= u for every product u that a light pair can have.
    most = min(MOST_LIGHT_PRODUCT, lengths.max(initial=0) ** 2)
    boost = -math.log1p(-most) / most if most else 1.0
    proposals = boost * (sizes.sum(axis=0) ** 2).sum() / 2
    if proposals > max(n_pairs(len(sizes)), BLOCK):  # trying every pair is less work
        yield from every_pair(odds, old, rng)
        return
    check_links(proposals, WAY_OUT)

    def heavy(first: Ints, second: Ints) -> Flags:
        return lengths[first] * lengths[second] > MOST_LIGHT_PRODUCT

    for lower, higher in in_blocks(_propose_pairs(sizes, boost, old, rng)):
        rates = boost * np.einsum("ik,ik->i", sizes.take(lower, 0), sizes.take(higher, 0))
        kept = rng.random(len(lower)) * -np.expm1(-rates) < odds.chances(lower, higher)
        yield pair_keys(lower, higher)[kept & ~heavy(lower, higher)]
    for lower, higher in in_blocks(_heavy_pairs(lengths)):
        chosen = heavy(lower, higher) & (higher >= old)
        yield odds.flip(lower[chosen], higher[chosen], rng)


def _fast_rg(signs: Floats, odds: LinkChances, old: int, rng: Generator) -> Iterator[Ints]:
    if old:
        raise InputError("An approximate network cannot grow. Draw it without approximate=True.")
    if min(signs.min(), odds.vectors.min(initial=0)) < 0:
        raise InputError("approximate=True cannot take negative entries or signs. Leave it out.")
    sizes = odds.vectors / math.sqrt(odds.g)
    check_links((sizes.sum(axis=0) ** 2).sum() / 2, WAY_OUT)
    yield _propose_pairs(sizes, 1.0, old, rng)


def _propose_pairs(sizes: Floats, boost: float, old: int, rng: Generator) -> Ints:
    """Distinct keys, among which a pair is with probability 1 - exp(-boost x . y)."""

    def ends(weights: Floats, count: int) -> Ints:
        counts = rng.multinomial(count, weights / weights.sum())
        return np.repeat(np.arange(len(weights), dtype=np.int32), counts)

    keys = [np.empty(0, np.int64)]
    for column in sizes.T:
        new = column[old:]
        for partners, start, share in ((new, old, 0.5), (column[:old], 0, 1.0)):
            if count := rng.poisson(boost * share * new.sum() * partners.sum()):
                first, second = old + ends(new, count), start + ends(partners, count)
                rng.shuffle(second)
                keys.append(link_keys(first, second)[first != second])
    return distinct(np.concatenate(keys))


def _heavy_pairs(lengths: Floats) -> Ints:
    """The keys of every heavy pair, and of any that rounding leaves in doubt."""
    threshold = MOST_LIGHT_PRODUCT * (1 - 1e-9)
    long = np.flatnonzero(lengths * lengths.max(initial=0) > threshold)
    order = long[np.argsort(-lengths[long], kind="stable")]
    # Longest first, so each vector's heavy partners before it are a prefix of the order.
    partners = np.searchsorted(-lengths[order], -threshold / lengths[order])
    counts = np.minimum(partners, np.arange(len(order)))
    check_links(counts.sum(), WAY_OUT)
    earlier = np.arange(counts.sum()) - np.repeat(offsets_of(counts)[:-1], counts)
    return link_keys(np.repeat(order, counts), order[earlier])


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Embedding(Result):
    """A vector for each entity, such that signed inner products approximate the links.

    `vectors` has a row for each entity of `network`, and a column for each of the `eigenvalues`.
    """

    network: Network
    vectors: Floats
    eigenvalues: Floats

    @property
    def signs(self) -> Floats:
        """For each coordinate, +1 or -1: the sign of its term in an inner product."""
        return np.where(self.eigenvalues < 0, -1.0, 1.0)

    def to_frame(self) -> pd.DataFrame:
        """A row for each entity: id, x1, x2, ..."""
        return beside({"id": self.network.ids}, coordinates(self.vectors))

    def resample(self, *, seed: int | None = None) -> Network:
        """The same entities, with the vectors as attributes and links drawn from them by `seed`.

        Fitted products stray outside [0, 1] as a rule, so they are clipped without a warning.
        """
        rng = generator(seed)
        vectors, distribution = first_vectors(None, self.vectors, rng)
        model = KernelModel(partial(_product, self.signs), distribution, 1.0, _sample_exactly)
        keys = model.links(model.odds(vectors), rng)
        table = beside(dict(coordinates(vectors).items()), self.network.attributes)
        sample = Network(attributes=table.set_axis(self.network.ids), **link_fields(keys))
        return self.network._derived(sample)

    def compare(self, *, seed: int | None = 0) -> pd.DataFrame:
        """What the fit keeps and loses: each measure, original and resampled by `seed`."""
        from ..core.triangles import local_measures

        networks = {"original": self.network, "resampled": self.resample(seed=seed)}
        table = pd.DataFrame({name: local_measures(each) for name, each in networks.items()})
        shown = ["links", "max_degree", "isolated_share", "transitivity", "mean_clustering"]
        return table.loc[shown].astype(float).rename_axis("measure").reset_index()

    def __repr__(self) -> str:
        entities, dimensions = self.vectors.shape
        return f"<Embedding: {counted(entities, 'entity')} in {counted(dimensions, 'dimension')}>"


def fit_vectors(
    network: Network, dimensions: int = 8, *, negative: bool | None = None, seed: int = 0
) -> Embedding:
    """The adjacency spectral embedding: leading eigenvectors, scaled by `sqrt(abs(eigenvalue))`.

    The matrix is that of the `network`, without weights and with degree / (n - 1) on its diagonal.
    The vectors have `dimensions` coordinates, and are defined only up to rotation. `negative` takes
    the eigenvalues of largest magnitude, and not the largest; by default that is done for a
    disassortative network. `seed` gives the solver's start.
    """
    from scipy.sparse import diags_array

    from .._util.spectrum import leading_eigenpairs
    from ..core.triangles import assortativity

    network = one_mode(network, "Fitting vectors")
    if not network.n_links:
        raise InputError("Fitting vectors needs a network with links, and this one has none.")
    dimensions = whole_number("dimensions", dimensions, least=1, most=network.n_entities)
    if negative is None:
        negative = (assortativity(network) or 0) < 0
    matrix = network.neighbours.to_scipy(network.n_entities)
    matrix = matrix + diags_array(network.degrees / (network.n_entities - 1))
    values, vectors, _ = leading_eigenpairs(matrix, dimensions, generator(seed), negative)
    peaks = vectors[abs(vectors).argmax(axis=0), np.arange(dimensions)]
    scales = np.sign(peaks) * np.sqrt(abs(values))
    return Embedding(network=network, vectors=vectors * scales, eigenvalues=values)
