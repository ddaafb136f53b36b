"""Fit the inner-product model to a real network, and draw new networks from the fit."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
import pandas as pd

from .._util.arrays import Floats
from .._util.checks import generator, whole_number
from ..core.entities import beside
from ..core.errors import InputError
from ..core.network import Network, one_mode
from ..core.result import Result, counted
from .build import link_fields
from .inner_products import inner_product_model
from .kernels import coordinates, first_vectors

__all__ = ["Embedding", "fit_vectors"]


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Embedding(Result):
    """A vector for each entity, such that signed inner products approximate the links.

    Attributes
    ----------
    network : Network
        The network that `fit_vectors` was given.
    vectors : ndarray
        A row for each entity.
    eigenvalues : ndarray
        One for each coordinate.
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
        """The same entities, with the vectors as attributes and links drawn anew from them.

        Fitted products stray outside [0, 1] as a rule, so they are clipped without a warning.

        Parameters
        ----------
        seed : int, optional
            The same seed gives the same network.

        Returns
        -------
        Network
        """
        rng = generator(seed)
        vectors, distribution = first_vectors(None, self.vectors, rng)
        model = inner_product_model(distribution, self.signs, 1.0)
        keys = model.links(model.odds(vectors), rng)
        table = beside(dict(coordinates(vectors).items()), self.network.attributes)
        return Network(attributes=table.set_axis(self.network.ids), **link_fields(keys))

    def compare(self, *, seed: int | None = 0) -> pd.DataFrame:
        """What the fit keeps and loses: measures of the network beside those of a resample.

        Parameters
        ----------
        seed : int, optional
            That of the resample.

        Returns
        -------
        DataFrame
            measure, original and resampled.
        """
        from .measures import local_measures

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

    The matrix has degree / (n - 1) on its diagonal. The vectors are defined only up to rotation.

    Parameters
    ----------
    network : Network
        Its weights are ignored.
    dimensions : int
        The coordinates in each vector.
    negative : bool, optional
        Whether to take the eigenvalues of largest magnitude, and not the largest. By default that
        is done for a disassortative network.
    seed : int
        Seeds the solver's start.

    Returns
    -------
    Embedding

    Examples
    --------
    >>> fit = ol.generate.fit_vectors(ol.generate.erdos_renyi(5, p=1), dimensions=1)
    >>> fit.vectors.round(6).ravel().tolist()
    [1.0, 1.0, 1.0, 1.0, 1.0]
    """
    from scipy.sparse import diags_array

    from .._util.spectrum import leading_eigenpairs
    from .measures import assortativity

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
