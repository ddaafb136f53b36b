"""`export`: what each format is to hold of a network or a result, and in which files."""

import filecmp
import gzip
import os
import secrets
import shutil
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import nullcontext, suppress
from dataclasses import replace as with_fields
from functools import partial
from pathlib import Path
from typing import IO, Any

import numpy as np
import pandas as pd

from ...analytics._util.arrays import marked
from ...analytics._util.checks import one_of
from ...analytics._util.progress import log, progress
from ...analytics.comparison.groups import groups_of
from ...analytics.core.entities import FlatGraph, Side, beside, files_behind
from ...analytics.core.errors import InputError, option
from ...analytics.core.links.totals import DATE_LISTS, kind_columns
from ...analytics.core.network import Network
from ...analytics.core.result import Result
from ...analytics.core.two_mode import AnyNetwork, TwoModeNetwork
from ..files import companion_path, path_of, plain_name
from ..tables.cells import quote
from ..tables.edges import could_be_misread
from ..tables.headings import TIMES, WEIGHTS, find_heading
from . import writers

__all__ = ["FORMATS", "export"]

_GROUP_WRITERS = {"cxt": writers.write_context, "gmt": writers.write_gmt, "hif": writers.write_hif}
FORMATS = ("csv", "parquet", "graphml", *_GROUP_WRITERS)

Writer = Callable[[IO[bytes]], None]
# Links say whether their two ends agree in these columns, so that a drawing can fade the others.
_PARTITIONS = {"community_id": "same_community", "cluster": "same_cluster"}


def export(
    thing: Any,
    path: str | os.PathLike[str],
    *,
    format: str | None = None,
    results: Any = None,
    hierarchy: bool = False,
    replace: bool = False,
    protect: Iterable[str | os.PathLike[str]] = (),
) -> list[Path]:
    """Write a network, a result or a frame to files that other programs open.

    In CSV and Parquet, a result is its `to_frame()`, and a network its links, with node tables
    beside them if need be. A result gives none of its entities' attributes. Whatever the format
    cannot give back is logged. A failure leaves existing files as they were.

    Parameters
    ----------
    thing : network, result or DataFrame
        What to write. The `levels` of communities give every group, with its level and parents.
    path : path
        The file. It is overwritten, unless the data was read from it. `.gz` compresses it.
    format : {"csv", "parquet", "graphml", "cxt", "gmt", "hif"}, optional
        By default, the extension. The last three hold groups of any kind.
    results : result, or list or dict of them, optional
        Results on this network, which become columns of its entities and links.
    hierarchy : bool
        Write who is above whom by these groups, with an arrow to each entity just below.
    replace : bool
        Overwrite `NAME.nodes.csv` and `NAME.groups.csv` even if they hold something else.
    protect : list of paths
        More files that must not be overwritten.

    Returns
    -------
    list of Path
        The files that were written, with `path` first.

    Examples
    --------
    >>> network = ol.read("karate.gml")
    >>> groups = ol.affiliations(network)
    >>> [path.name for path in ol.export(network, "club.graphml", results=[groups])]
    ['club.graphml']
    """
    target = path_of(path)
    kind = (format or Path(plain_name(target).replace(".hif.json", ".hif")).suffix[1:]).lower()
    kind = one_of("format" if format else f"The extension of {target}", kind, FORMATS)
    inputs = [*files_behind(thing), *map(path_of, protect)]
    with progress(f"Writing {target.name}"):
        content = _content(thing, kind, results, hierarchy=hierarchy)
        graph = content._flattened(()) if isinstance(content, AnyNetwork) else None
        if graph:
            writers.check_ids(graph, kind)
        outputs = _outputs(content, target, kind)
        for output in outputs:
            if output.exists() and any(it.exists() and output.samefile(it) for it in inputs):
                raise InputError(f"{output} is where the data was read from. Choose another name.")
        _write_all(outputs, replaceable=outputs if replace else [target])
    for loss in writers.describe_losses(graph, kind) if graph else ():
        log.warning("%s: %s.", target.name, loss)
    if getattr(content, "things", None) is not None:
        log.warning("%s: shared things are left out. Export the network's `things`.", target.name)
    return list(outputs)


def _is_given(thing: Any) -> bool:
    """Whether it is a network itself, and not groups that were found in one."""
    return isinstance(thing, Network) or type(thing) is TwoModeNetwork


def _names_only(network: Any) -> Any:
    """The network behind a result, without the attributes and notes that nobody asked for."""
    network = with_fields(network, attributes=network.attributes.filter(["name"]))
    if isinstance(network, Network):
        links = network.link_attributes
        links = links.filter(["weight", "time", *DATE_LISTS, *kind_columns(links)])
        return with_fields(network, link_attributes=links, things=None)
    return network


def _content(thing: Any, kind: str, results: Any, *, hierarchy: bool) -> Any:
    """What the format is to hold: a network, a directed graph, or anything that is a table."""
    name = type(thing).__name__
    if isinstance(thing, tuple | list) and thing and all(hasattr(it, "parents") for it in thing):
        thing = _levels_table(thing)
        if kind == "graphml":
            return _levels_graph(thing)
    if not isinstance(thing, Result | pd.DataFrame):
        raise InputError(f"export needs a network, a result or a frame, not a {name}.")
    if isinstance(thing, AnyNetwork) and (hierarchy or not _is_given(thing)):
        thing = _names_only(thing)
    if results is not None:
        if not isinstance(thing, AnyNetwork):
            raise InputError(f"results= adds columns to a network, not to a {name}.")
        thing = _with_results(thing, results)
    if not hierarchy and kind not in _GROUP_WRITERS:
        if kind != "graphml" or isinstance(thing, AnyNetwork):
            return thing
        if isinstance(thing, Result) and hasattr(thing, "covers"):
            return _lattice_graph(thing)
        if isinstance(network := getattr(thing, "network", None), AnyNetwork):
            return _with_results(_names_only(network), thing)
    if hierarchy and kind in _GROUP_WRITERS:
        raise InputError(f"A hierarchy is written as .graphml, .csv or .parquet, not as .{kind}.")
    groups = thing
    if not isinstance(thing, TwoModeNetwork):
        role = "What gives a hierarchy" if hierarchy else f"What a .{kind} file holds"
        groups = _names_only(groups_of(thing, role))
    if not hierarchy:
        return groups
    return _hierarchy_graph(groups) if kind == "graphml" else groups.hierarchy()


def _outputs(thing: Any, path: Path, kind: str) -> dict[Path, Writer]:
    if kind in _GROUP_WRITERS:
        return {path: partial(_GROUP_WRITERS[kind], thing)}
    if kind == "graphml":
        graph = thing if isinstance(thing, FlatGraph) else thing._flattened(("bipartite",))
        return {path: partial(writers.write_graphml, graph)}
    write = writers.write_csv if kind == "csv" else writers.write_parquet
    return {file: partial(write, table) for file, table in _tables(thing, path)}


def _tables(thing: Any, path: Path) -> Iterator[tuple[Path, pd.DataFrame]]:
    if isinstance(thing, Network):
        ends = {"source": thing.ids[thing.sources], "target": thing.ids[thing.targets]}
        yield path, _with_empty_roles(beside(ends, thing.link_attributes))
    elif _is_given(thing):
        yield path, _with_empty_roles(thing.memberships())
    else:
        frame = thing.to_frame() if isinstance(thing, Result) else thing
        yield path, frame.reset_index() if any(frame.index.names) else frame
    if not isinstance(thing, AnyNetwork):
        return
    graph = thing._flattened(())
    tables = [side.attributes for side in graph.sides]
    if _is_given(thing):
        # Beside a node table, no name in a table of ours is taken for a list, or for nobody.
        linked = marked(np.append(graph.sources, graph.targets), sum(map(len, tables)))
        needed = any(len(it.columns) or could_be_misread(it.index) for it in tables)
        wanted = [needed or not linked.all()] * 2
    else:  # the table of groups lists ids, so it lacks only the members' names
        tables[0] = tables[0][marked(graph.sources, len(tables[0]))]
        wanted = ["name" in tables[0], False]
    for name, table, is_wanted in zip(("nodes", "groups"), tables, wanted, strict=False):
        file = companion_path(path, name)
        if is_wanted or file.exists():  # one left by an earlier export must not outlive it
            yield file, beside({"id": table.index}, table)


def _with_empty_roles(links: pd.DataFrame) -> pd.DataFrame:
    """An empty `weight` or `time` keeps another attribute, such as `count`, from that role."""
    has_zeros = (links.iloc[:, 2:].select_dtypes(["number", "bool"]) == 0).any(axis=None)
    for role, synonyms in (("weight", WEIGHTS), ("time", TIMES)):
        mistakable = find_heading(list(links.columns), synonyms) is not None
        if role not in links and (mistakable or (role == "weight" and has_zeros)):
            links = links.assign(**{role: np.nan})
    return links


def _write_all(outputs: dict[Path, Writer], replaceable: Iterable[Path]) -> None:
    """Write each file under another name, and put them in place only when all are whole.

    A file that is not `replaceable` may exist only if it holds what would be written.
    """
    drafts: dict[Path, Path] = {}
    try:
        for path, write in outputs.items():
            real = path.resolve()
            if real.exists() and not real.is_file():
                raise InputError(f"{path} is a folder or a device. Give the name of a file.")
            drafts[real] = real.with_name(f".overlace-{secrets.token_hex(8)}.part")
            with drafts[real].open("xb") as raw:
                if real.exists():
                    shutil.copymode(real, drafts[real])
                packed = path.suffix.lower() == ".gz"
                with gzip.GzipFile("", "wb", 6, raw, 0) if packed else nullcontext(raw) as file:
                    write(file)  # type: ignore[arg-type]
                raw.flush()
                os.fsync(raw.fileno())
            foreign = path not in replaceable and real.exists()
            if foreign and not filecmp.cmp(real, drafts[real], shallow=False):
                raise InputError(
                    f"{path} exists, and would be overwritten by the table that goes with "
                    f"{next(iter(outputs)).name}. Choose another name, or give "
                    f"{option('replace', True)}."
                )
        for path, draft in drafts.items():
            draft.replace(path)
    except OSError as error:
        raise InputError(f"{path} cannot be written: {error.strerror or error}.") from None
    finally:
        for draft in drafts.values():
            with suppress(OSError):
                draft.unlink()


def _with_results(network: AnyNetwork, results: Any) -> AnyNetwork:
    """The network with what each result says of its entities and links as attributes."""
    if isinstance(results, Result) or not isinstance(results, Iterable):
        results = [results]
    columns: dict[str, Any] = {}
    for result in results.values() if isinstance(results, Mapping) else results:
        if not isinstance(result, Result):
            raise InputError(f"results= takes results, not a {type(result).__name__}.")
        table = _COLUMNS[result._kind](result) if result._kind in _COLUMNS else pd.DataFrame()
        if len(unknown := table.index[network.ids.get_indexer(table.index) < 0]):
            raise InputError(
                f"The {result._kind} hold {quote(unknown[0])}, and the network does not. "
                "Export them with the network that they were found in."
            )
        table = table if len(table) == network.n_entities else table.convert_dtypes()
        for name, column in table.reindex(network.ids).items():
            if name in columns:
                raise InputError(f"Two results give the column {name!r}. Export one at a time.")
            columns[name] = column.array
    if not columns:
        return network
    network = with_fields(
        network, attributes=beside(columns, network.attributes).set_axis(network.ids)
    )
    if not isinstance(network, Network):
        return network
    links = network.link_attributes
    for name in (name for name in _PARTITIONS if name in columns):
        parts = pd.factorize(columns[name])[0]
        first, second = parts[network.sources], parts[network.targets]
        links = beside({_PARTITIONS[name]: (first == second) & (first >= 0)}, links)
    return with_fields(network, link_attributes=links)


def _group_columns(result: Any, one: str, many: str) -> pd.DataFrame:
    groups = groups_of(result, "A result")
    led = np.bincount(groups.members.items[groups.leads], minlength=groups.n_entities)
    names = [" | ".join(row) or None for row in groups.groups.to_lists(groups.group_names)]
    columns = {many: groups.groups.sizes(), f"{one}_names": names, f"{many}_led": led}
    return pd.DataFrame({**columns, f"{one}_bridge_score": groups.bridge_scores}, groups.ids)


def _community_columns(communities: Any) -> pd.DataFrame:
    table = _group_columns(communities, "community", "communities")
    for level in communities.levels:
        names = pd.Series(level.group_names, level.group_ids)
        own = level.main.where(level.groups.sizes() > 0)  # `main` is the nearest, for others
        if level.level == communities.level:
            table.insert(0, "community", own.map(names))
            table.insert(1, "community_id", own)
            table.insert(2, "community_nearby", level.main.map(names))
        else:
            table[f"level_{level.level}"] = own.map(names)
    return table


def _cluster_columns(result: Any) -> pd.DataFrame:
    clusters = getattr(result, "best", result)
    names = clusters.to_frame().set_index("cluster")["name"]
    return pd.DataFrame({"cluster": clusters.labels, "cluster_name": clusters.labels.map(names)})


_COLUMNS: dict[str | None, Callable[[Any], pd.DataFrame]] = {
    "affiliations": lambda result: _group_columns(result, "affiliation", "affiliations"),
    "communities": _community_columns,
    "clusters": _cluster_columns,
    "graphlets": lambda result: _group_columns(result, "graphlet", "graphlets"),
    "profile": lambda result: result.entities().drop(columns="name").set_index("id"),
}


def _hierarchy_graph(groups: TwoModeNetwork) -> FlatGraph:
    """The entities, with an arrow from each to the nearest ones that it dominates."""
    steps = groups.hierarchy()
    measures = {"affiliations": groups.groups.sizes(), "bridge_score": groups.bridge_scores}
    nodes = Side("entity", beside(measures, groups.attributes).set_axis(groups.ids), groups.names)
    above, below = (groups.ids.get_indexer(steps[end]) for end in ("above", "below"))
    return FlatGraph([nodes], above, below, pd.DataFrame(), directed=True)


def _lattice_graph(lattice: Any) -> FlatGraph:
    """The concepts, with an arrow from each to those just below it."""
    nodes = Side("concept", lattice.to_frame().set_index("id"), lattice.names)
    lower, upper = lattice.covers
    return FlatGraph([nodes], upper, lower, pd.DataFrame(), directed=True)


def _levels_table(levels: Sequence[Any]) -> pd.DataFrame:
    """The groups of these levels of communities, each once, with their level and their parents."""
    groups = pd.concat([level.to_frame() for level in levels]).drop_duplicates("id")
    tree = levels[0].tree()[["id", "level", "parents"]]
    return tree.merge(groups.drop(columns=["level", "parents"], errors="ignore"), on="id")


def _levels_graph(table: pd.DataFrame) -> FlatGraph:
    """The groups of a `_levels_table`, with an arrow from each parent to its parts."""
    groups = table.set_index("id")
    steps = groups["parents"].explode()
    steps = steps[steps.isin(groups.index)]
    nodes = Side("group", groups.drop(columns=["parents", "members"]), pd.Index(groups["name"]))
    above, below = (groups.index.get_indexer(ids) for ids in (steps, steps.index))
    return FlatGraph([nodes], above, below, pd.DataFrame(), directed=True)
