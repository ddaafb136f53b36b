"""The commands that draw a random network, one for each model."""

from __future__ import annotations

import secrets
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Option

import overlace as ol

from ..analytics.core.result import counted
from .app import Force, Replace, app, command, new_app
from .output import Output
from .sources import Input

if TYPE_CHECKING:
    from pandas import DataFrame

models = new_app(help="Draw a random network, and store it or write it to a file.")
# The models answer to their Python names too.
models.info.context_settings = {
    **(models.info.context_settings or {}),
    "token_normalize_func": lambda word: word.replace("_", "-"),
}
app.add_typer(models, name="generate")

Entities = Annotated[int, Option("--n", "-n", help="The number of entities.")]
Dimensions = Annotated[int, Option(help="The coordinates in each vector.")]


@dataclass(frozen=True)
class Draw:
    """The seed of a random network, and where it goes."""

    chosen_seed: Annotated[
        int | None, Option("--seed", help="By default a new one, which is printed.")
    ] = None
    name: Annotated[
        str | None, Option("--name", "--as", help="The name to store it under; else the model's.")
    ] = None
    output: Annotated[
        Path | None, Option("-o", "--output", help="Write this file, and store only with --name.")
    ] = None
    replace: Replace = False
    force: Force = False

    @cached_property
    def seed(self) -> int:
        return secrets.randbelow(10**9) if self.chosen_seed is None else self.chosen_seed

    def keep(
        self, network: ol.Network | ol.TwoModeNetwork, name: str, **findings: DataFrame
    ) -> Output:
        """Write or store the network, by default as `name`, and tell of it."""
        if isinstance(network, ol.Network):
            noun, count = "link", network.n_links
        else:
            noun, count = "membership", network.n_memberships
        sizes = f"{counted(network.n_entities, 'entity')} and {counted(count, noun)}"
        data: dict[str, Any] = {"entities": network.n_entities, f"{noun}s": count}
        data |= {"seed": self.seed, **findings}
        view: list[str | DataFrame] = [f"Drew {sizes} with --seed {self.seed}."]
        view += findings.values()
        if self.output:
            data["files"] = ol.export(network, self.output)
            view += [f"Wrote {path}" for path in data["files"]]
        if self.name or not self.output:
            with ol.connect() as db:
                written = db.save(
                    network, self.name or name, replace=self.replace, force=self.force
                )
            data |= written.to_dict()
            view.append(str(written))
        return Output(data, view)


@command(of=models)
def erdos_renyi(
    *,
    n: Entities = 1000,
    p: Annotated[float | None, Option("--p", "-p", help="The probability of each link.")] = None,
    m: Annotated[int | None, Option("--m", "-m", help="The number of links; else 5 n.")] = None,
    draw: Draw,
) -> Output:
    """Uniformly random links."""
    if p is None and m is None:
        m = min(5 * n, n * (n - 1) // 2)
    return draw.keep(ol.generate.erdos_renyi(n, p, m=m, seed=draw.seed), "erdos_renyi")


@command(of=models)
def preferential_attachment(
    *,
    n: Entities = 1000,
    links: Annotated[int, Option(help="The links that each newcomer brings.")] = 2,
    draw: Draw,
) -> Output:
    """Newcomers prefer entities with many links."""
    network = ol.generate.preferential_attachment(n, links, seed=draw.seed)
    return draw.keep(network, "preferential_attachment")


@command(of=models)
def watts_strogatz(
    *,
    n: Entities = 1000,
    degree: Annotated[int, Option(help="Each entity's neighbours on the ring; even.")] = 4,
    p: Annotated[float, Option("--p", "-p", help="The share of links that is rewired.")] = 0.1,
    draw: Draw,
) -> Output:
    """A ring with some links rewired: a small world."""
    return draw.keep(ol.generate.watts_strogatz(n, degree, p, seed=draw.seed), "watts_strogatz")


@command(of=models)
def kleinberg_grid(
    *,
    side: Annotated[int, Option(help="The entities along each side.")] = 32,
    r: Annotated[float, Option("--r", "-r", help="Long links fall as distance ** -r.")] = 2.0,
    long_links: Annotated[int, Option(help="The long links that each entity draws.")] = 1,
    routes: Annotated[int, Option(min=1, help="The greedy routes to try.")] = 1000,
    draw: Draw,
) -> Output:
    """A grid with long links, and greedy routes."""
    grid = ol.generate.kleinberg_grid(side, r, long_links=long_links, seed=draw.seed)
    steps = ol.generate.greedy_routes(grid, routes, seed=draw.seed)["steps"]
    lengths = steps.agg(greedy_routes="size", mean_steps="mean", most_steps="max").to_frame().T
    return draw.keep(grid, "kleinberg_grid", routing=lengths)


@command(of=models)
def forest_fire(
    *,
    n: Entities = 1000,
    forward: Annotated[float, Option(help="The chance of burning on to an older entity.")] = 0.37,
    backward: Annotated[float, Option(help="The chance of burning on to a newer one.")] = 0.32,
    draw: Draw,
) -> Output:
    """Newcomers link to all that a fire reaches."""
    return draw.keep(ol.generate.forest_fire(n, forward, backward, seed=draw.seed), "forest_fire")


@command(of=models)
def inner_product(
    *,
    n: Entities = 1000,
    dimensions: Dimensions = 4,
    alpha: Annotated[float, Option(help="The lower, the more one coordinate dominates.")] = 0.2,
    mean_degree: Annotated[float | None, Option(help="10, unless --g is given.")] = None,
    g: Annotated[float | None, Option("--g", "-g", help="Divides each inner product.")] = None,
    grow_to: Annotated[int | None, Option(help="Then grow it to this many entities.")] = None,
    draw: Draw,
) -> Output:
    """Random vectors, linked by inner product."""
    if g is None and mean_degree is None:
        mean_degree = 10
    vectors = ol.generate.dirichlet(dimensions, alpha)
    network = ol.generate.inner_product(
        n, vectors=vectors, g=g, mean_degree=mean_degree, seed=draw.seed
    )
    if grow_to is not None:
        network = ol.generate.grow(network, grow_to, seed=draw.seed)
    return draw.keep(network, "inner_product")


@command(of=models)
def router_hierarchy(
    *,
    n: Entities = 1000,
    beta: Annotated[float, Option(help="Density around a city falls as distance ** -beta.")] = 1.5,
    cities: Annotated[int, Option(help="The centres that small routers crowd around.")] = 20,
    draw: Draw,
) -> Output:
    """Three tiers of routers, with hubs at the edge."""
    network = ol.generate.router_hierarchy(n, beta=beta, cities=cities, seed=draw.seed)
    return draw.keep(network, "router_hierarchy")


@command(of=models)
def rewired(given: Input, draw: Draw) -> Output:
    """Your network's degrees, with random links."""
    network, name = _original(given)
    return draw.keep(ol.generate.rewired(network, seed=draw.seed), f"{name}_rewired")


@command(of=models)
def curveball(given: Input, draw: Draw) -> Output:
    """Your two-mode network's sizes, with random memberships."""
    network, name = _original(given)
    return draw.keep(ol.generate.curveball(network, seed=draw.seed), f"{name}_curveball")


@command(of=models)
def resampled(given: Input, draw: Draw, dimensions: Dimensions = 8) -> Output:
    """New links from vectors fitted to your network."""
    network, name = _original(given)
    fit = ol.generate.fit_vectors(network, dimensions)
    comparison = fit.compare(seed=draw.seed)
    return draw.keep(fit.resample(seed=draw.seed), f"{name}_resampled", comparison=comparison)


def _original(given: Input) -> tuple[Any, str]:
    with ol.connect() as db:
        return given.network(db), given.stored_name(db) or given.file_stem
