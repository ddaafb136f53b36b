"""`connect`, and everything that can be done with the database. The commands call only this."""

from __future__ import annotations

import builtins
from collections.abc import Callable, Mapping, Sequence
from datetime import date
from functools import partial
from pathlib import Path
from typing import Any, Self, TypeVar
from weakref import WeakKeyDictionary

import neo4j
import pandas as pd

from .analyses import KINDS, kind_named, missing
from .analyses.running import Computed, requests_for
from .analytics._util.checks import one_of
from .analytics._util.progress import log, progress
from .analytics.core.errors import InputError, StoreError, option
from .analytics.core.ids import Id
from .analytics.core.result import Result
from .analytics.core.two_mode import AnyNetwork
from .endpoint import Endpoint
from .pipeline import Job
from .server import LocalServer
from .store.archive import find_restoration
from .store.catalog import Catalog, StoredNetwork, find_network, read_catalog, read_one_consistently
from .store.connection import Connection
from .store.encode import shape_of
from .store.indexes import prepare
from .store.old_formats import warn_of_guessed_keys
from .store.own_nodes import read_attribute
from .store.pull.network import pull_network
from .store.pull.source import Copy, Pull, Source, read_pull
from .store.pull.suggest import suggest_pulls
from .store.query import answer, identified, saved_query, with_defaults
from .store.read import read_network
from .store.schema import ARCHIVE, CHANGE, NETWORK
from .store.write.commit import Change
from .store.write.leftovers import count_leftovers
from .store.write.transaction import writer_of
from .summary import WriteSummary

Outcome = TypeVar("Outcome")
COUNTS = ("entities", "links", "groups", "memberships", "left_over")
LISTED = ("name", "two_mode", *COUNTS[:-1], "analyses", "query", "left_over")


def connect(
    uri: str | neo4j.Driver | LocalServer | None = None,
    *,
    user: str | None = None,
    password: str | None = None,
    database: str | None = None,
) -> Database:
    """Connect to Neo4j, at `uri`, or else NEO4J_URI, or else the local server.

    That one is downloaded and started when it is first needed, and is left running. `uri` may also
    be a `LocalServer`, or a driver, which stays open when the database is closed. `user`,
    `password` and `database` default to NEO4J_USERNAME, NEO4J_PASSWORD and NEO4J_DATABASE, or else
    the user's home database.
    """
    return Database(Endpoint(uri, user, password, database))


class Database:
    """The networks and analyses in the Neo4j database at an `endpoint`. `ol.connect` makes one.

    Every write is all or nothing. What analysts have added to the stored nodes goes on with their
    successors, or else into the `archive`. `name in db` tells whether a network is stored.
    """

    def __init__(self, endpoint: Endpoint) -> None:
        self.endpoint = endpoint
        self._last_names: WeakKeyDictionary[AnyNetwork, str] = WeakKeyDictionary()

    @property
    def driver(self) -> neo4j.Driver:
        """The driver, for writes of your own."""
        return self.endpoint.connection.driver

    def save(
        self, thing: Any, name: str | None = None, *, replace: bool = False, force: bool = False
    ) -> WriteSummary:
        """Store a `thing`: a network, anything that `ol.read` takes, a `Pull`, `Copy` or result.

        Saving the same network again changes nothing. Other data of that `name` needs `replace`,
        which drops its analyses. A result replaces the analysis of its kind, and needs a name only
        if its network is not stored yet, or is stored several times. `force` goes ahead even if
        hand-made relationships of Overlace's own types cannot be found.
        """
        if not (isinstance(thing, Result) and thing._kind):
            return self._store(thing, name, replace=replace, force=force)
        whole = kind_named(thing._kind).whole_of(thing)
        ready = [Computed(thing._kind, whole, 0)]
        name = name or whole.network.name or self._name_of(whole.network)
        return Job(self.endpoint, name, {}, ready, replace, force).load(whole.network)

    def suggest(self, *, server: str | None = None, limit: int | None = 10) -> pd.DataFrame:
        """Suggest up to `limit` pulls for your own graph, here or at the URI of another `server`.

        There is a row for each label whose nodes are linked or share neighbours, people first: a
        free `name`, a `description`, its `entities`, the relationships that it reads (`rows`), the
        `query` and `options` for `pull`, and a `command` for a shell. Only the server's stored
        counts and samples of 2,000 are read; no property's value is fetched.
        """
        queries = {name: s.network.properties.get("query") for name, s in self._catalog().items()}
        return suggest_pulls(self.endpoint.graph(server), queries, server, limit)

    def pull(
        self,
        query: str,
        name: str,
        *,
        parameters: Mapping[str, Any] | None = None,
        replace: bool = False,
        force: bool = False,
        **options: Any,
    ) -> WriteSummary:
        """Store the network that a read `query` returns, and keep the query for `refresh`.

        This is `save` of a `Pull` with these `parameters` and `options`, and the same `name`,
        `replace` and `force`.
        """
        for unknown in options.keys() - Pull.__dataclass_fields__.keys():
            raise InputError(f"A pull has no option {unknown!r}; see help(ol.Pull).")
        pull = Pull(query, dict(parameters or {}), **options)
        return self._store(pull, name, replace=replace, force=force)

    def analyze(
        self,
        network: Any,
        name: str | None = None,
        *,
        kind: str | None = None,
        replace: bool = False,
        force: bool = False,
        preview: Callable[[Mapping[str, Any]], None] | None = None,
        **options: Any,
    ) -> WriteSummary:
        """Run the main job, or one kind of analysis, and store the result.

        The main job finds the communities, and the affiliations with their lattice.

        Parameters
        ----------
        network
            A stored network's name, or a network, a `Pull` or a `Copy` to store in the same write.
        name : str, optional
            The name to store it under. For a stored network, that asks for a copy.
        kind : {"affiliations", "communities", "clusters", "graphlets", "profile", "timeline"}
            By default, the main job.
        replace, force : bool
            As for `save`.
        preview : callable, optional
            Is called with the network and the results, by kind, before they are written.
        **options
            The method's own. For the main job those of `ol.affiliations` and `ol.communities`,
            and `lattice`, which is the `kind` of `ol.lattice`.

        Examples
        --------
        >>> with ol.connect() as db:
        ...     written = db.analyze(ol.read("karate.gml"), "club", k=1)
        >>> list(written.results)
        ['affiliations', 'communities']
        """
        how: dict[str, Any] = {"requests": requests_for(kind, options), "preview": preview}
        if isinstance(network, str):
            self.stored(network)
            if name in (None, network):
                return Job(self.endpoint, network, force=force, **how).analyse_stored()
            network = Copy(network)
        return self._store(network, name, replace=replace, force=force, **how)

    def refresh(
        self,
        name: str,
        *,
        key: str | bool | None = None,
        group_key: str | bool | None = None,
        query: str | None = None,
        attach: bool | None = None,
        write_back: bool | None = None,
        force: bool = False,
    ) -> WriteSummary:
        """Pull the network `name` again and repeat its analyses, as one write of what differs.

        Communities and clusters start from the stored ones, so they change only where links did,
        and keep their ids. The summary's `changes` are added to the history. `key`, `group_key`,
        `query`, `attach` and `write_back` change its `Pull` from then on. `force` is as for `save`.
        """
        given = {"key": key, "group_key": group_key, "query": query}
        given |= {"attach": attach, "write_back": write_back}
        self.stored(name)
        changed = {key: value for key, value in given.items() if value is not None}
        written = Job(self.endpoint, name, force=force).refresh(changed)
        self._warn_of_old_keys(name)
        return written

    def network(self, source: str | Pull | Copy) -> AnyNetwork:
        """Read a stored network by its name, with the names and properties that analysts gave it.

        A `source` that is a `Pull` or a `Copy` is made now, and nothing is stored.
        """
        if isinstance(source, Pull):
            return pull_network(self.endpoint.graph(source.server), source).reshaped(source).network
        if isinstance(source, Copy):
            return Source(self.network(source.name)).copied(source).network
        return self._read(source, partial(read_network, annotated=True))

    def attribute(self, name: str, key: str) -> pd.Series:
        """The property `key` of each entity of the network `name`: its own, or else your node's."""

        def read(connection: Connection, stored: StoredNetwork) -> pd.Series:
            pull = read_pull(stored)[0]
            graph = self.endpoint.graph(pull.server if pull else None)
            return read_attribute(connection, graph, stored, key)

        return self._read(name, read)

    def results(self, name: str, *kinds: str) -> dict[str, Result]:
        """Read the network `name` and some `kinds` of analysis, by default all, at one moment.

        The network is under "network", and each result under its kind. They have the names and
        properties that analysts have given their nodes.
        """
        from .analyses.network import read_results

        def read(connection: Connection, stored: StoredNetwork) -> dict[str, Result]:
            wanted = [kind for kind in kinds or stored.analyses if kind != NETWORK]
            return read_results(connection, stored, wanted)

        return self._read(name, read)

    def result(self, source: Any, kind: str = "affiliations") -> Result:
        """Read a stored network's result of one `kind`, which may also be "lattice".

        A two-mode network's "affiliations" are its groups. A `source` that is no name, but a
        network, a `Pull` or a `Copy`, is analysed now with the default options, and not stored.
        """
        records = map(kind_named, [kind] if kind in KINDS else KINDS)
        record = next((one for one in records if kind in (one.name, *one.pieces)), None)
        record = record or kind_named(one_of("The analysis", kind, sorted([*KINDS, "lattice"])))
        if isinstance(source, str):
            stored = self.stored(source)
            if kind == "affiliations" and stored.two_mode:
                return self.network(source)
            whole = self.results(source, record.name)[record.name]
        else:
            whole = record.compute(self._in_memory(source))
        return record.pieces[kind](whole) if record.pieces else whole

    def query(
        self, query: str, parameters: Mapping[str, Any] | None = None, /, **more: Any
    ) -> pd.DataFrame:
        """Answer a saved `query`, given by its name, or Cypher that only reads.

        It takes a dict of `parameters`, and `more` as keywords. In the table, a node is a dict of
        its properties, and a path a list of its nodes and relationships.
        """
        saved_query(query)  # a misspelt name needs no server
        return answer(self.endpoint.connection, query, {**(parameters or {}), **more}, missing)

    def query_text(self, query: str, parameters: Mapping[str, Any] | None = None) -> str:
        """Give a saved `query` as text to paste into Neo4j Browser, with its `:param` lines.

        Names among the `parameters` become ids, and one that is left out becomes a placeholder.
        """
        from .browser import pasteable

        if not (saved := saved_query(query)):
            raise InputError(f"Give the name of a saved query, not Cypher: {query!r}.")
        values = with_defaults(saved, parameters or {}, self._catalog)
        if "network" in values:
            stored = self.stored(values["network"])
            values = identified(self.endpoint.connection, stored, saved, values)
        return pasteable(saved.text, {key: values.get(key, f"<{key}>") for key in saved.parameters})

    def changes(self, name: str, since: str | date | None = None) -> pd.DataFrame:
        """Read the history of `name`: what each refresh or replacement changed, newest first.

        It has the `date` and the columns of `WriteSummary.changes`. `since` leaves out earlier
        events; without a zone, it is in UTC.
        """
        if since is None:
            return self.query("changes", network=name)
        first = pd.to_datetime(str(since), format="ISO8601", utc=True, errors="coerce")
        if pd.isna(first):
            raise InputError(f"{option('since', since)} is not a date such as 2027-01-31.")
        return self.query("changes", network=name, since=first.isoformat())

    def archive(self, name: str) -> pd.DataFrame:
        """List the annotations of the network `name` that have no node any more, newest first.

        Each row has the `date`, what the node `was`, its `id` and `name`, the `reason`, its
        `annotations`, the ids of the groups that it `became`, and its last `members`.
        """
        return self.query("archive", network=name)

    def restore(self, name: str, archived: Id, to: Id) -> None:
        """Move the annotations of an `archived` node `to` an entity or group of the network `name`.

        Both are given by id or by name. Of several archived under one id, the newest is taken.
        """
        self.stored(name)
        with writer_of(self.endpoint.connection, name) as writer:
            returns = find_restoration(writer.connection, self.stored(name), archived, to)
            for line in writer.write(Change(returns=returns))[1].differing:
                log.warning("%s.", line)

    def report(self, name: str, path: str | Path, *, show: Sequence[str] = ()) -> Path:
        """Write one HTML page to `path`, about the network `name` and all its analyses.

        It works offline, and holds only those attributes and notes that `show` names.
        """
        from .report import explore_stored, page_path

        path = page_path(path)
        self._warn_of_old_keys(name)
        return explore_stored(self.endpoint.connection, name, show).save(path)

    def export(
        self,
        source: Any,
        path: str | Path,
        *,
        analysis: str | None = None,
        format: str | None = None,
        replace: bool = False,
    ) -> builtins.list[Path]:
        """Write a network or one of its analyses to files for other tools, and list those.

        Parameters
        ----------
        source
            As for `result`.
        path : str or Path
            The file; for "neo4j-admin", a folder that is new or empty.
        analysis : str, optional
            A `kind` of `result`, "levels" or "hierarchy". By default the network is written, with
            its stored results as columns if the format is GraphML.
        format : str, optional
            One that `ol.export` takes, by default from the extension; or "neo4j-admin", for the
            offline importer, which gets the network with all its analyses.
        replace : bool
            Overwrite the files that go with `path`, such as NAME.nodes.csv.
        """
        from .exporting import export_to

        if isinstance(source, str | Copy):
            self._warn_of_old_keys(source if isinstance(source, str) else source.name)
        if not isinstance(source, str):
            source = self._in_memory(source)
        return export_to(self._read, self.result, source, Path(path), analysis, format, replace)

    def list(self) -> pd.DataFrame:
        """List the stored networks, with their sizes, their analyses and any query.

        `left_over` counts nodes that an unfinished write or a deletion by hand has left, which
        `drop` removes.
        """
        catalog = self._catalog()
        rows = {
            name: {**s.network.properties, "analyses": s.analyses} for name, s in catalog.items()
        }
        for name, count in self._leftovers(catalog).items():
            rows[name] = {"name": name, "analyses": [], **rows.get(name, {}), "left_over": count}
        table = pd.DataFrame([rows[name] for name in sorted(rows)], columns=LISTED)
        return table.astype(dict.fromkeys(COUNTS, "Int64"))

    def stored(self, name: str) -> StoredNetwork:
        """Read the record of one stored network. A misspelt `name` gets suggestions."""
        if self.endpoint.is_new:
            raise StoreError(f"There is no stored network {name!r}; nothing is stored yet.")
        connection = self.endpoint.connection
        return find_network(connection, read_catalog(connection, [name]), name)

    def drop(
        self,
        name: str,
        analysis: str | None = None,
        *,
        archive: bool = False,
        history: bool = False,
        leftovers: bool = False,
        force: bool = False,
    ) -> None:
        """Delete the network `name` with all that belongs to it. Your own graph is left as it was.

        The options drop only one kind of `analysis`, the `archive`, the `history`, or the
        `leftovers` that `list` counts. Without `force`, it refuses to destroy any annotation.
        """
        chosen = {ARCHIVE: archive, CHANGE: history}
        dropped = [kind_named(analysis).name] if analysis is not None else []
        dropped += [label for label in chosen if chosen[label]]
        if dropped or name not in self._leftovers(self._catalog()):
            kinds = self.stored(name).analyses
            if analysis and analysis not in kinds:
                raise StoreError(f"{name!r} has no analysis of the kind {analysis}.")
        with writer_of(self.endpoint.connection, name) as writer:
            all_runs = leftovers or not dropped
            if not (dropped or (leftovers and writer.stored)):
                dropped = [NETWORK, ARCHIVE, CHANGE]
            writer.write(Change(dropped=dropped, force=force, leftovers=writer.leftovers(all_runs)))
        self.endpoint.publish_guide()

    def prepare(self) -> None:
        """Create the indexes now, not at the first write, and renew the local server's guide."""
        prepare(self.endpoint.connection)
        self.endpoint.publish_guide(refresh=True)

    def close(self) -> None:
        """Close the connection. The local server keeps running."""
        self.endpoint.close()

    def __contains__(self, name: object) -> bool:
        return name in self._catalog()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _catalog(self) -> Catalog:
        """A new home's server is not started for this."""
        return {} if self.endpoint.is_new else read_catalog(self.endpoint.connection)

    def _leftovers(self, catalog: Catalog) -> dict[str, int]:
        return {} if self.endpoint.is_new else count_leftovers(self.endpoint.connection, catalog)

    def _read(self, name: str, read: Callable[[Connection, StoredNetwork], Outcome]) -> Outcome:
        """The outcome of `read` from a span of time in which the network did not change."""
        self.stored(name)
        connection = self.endpoint.connection
        with progress(f"Reading {name}"):
            return read_one_consistently(connection, name, partial(read, connection))

    def _in_memory(self, source: Any) -> AnyNetwork:
        from .loaders.read import read

        if isinstance(source, Result) and not isinstance(source, AnyNetwork):
            raise InputError(
                f"A {type(source).__name__} cannot be stored, only exported to a file."
            )
        return self.network(source) if isinstance(source, Pull | Copy) else read(source)

    def _store(self, source: Any, name: str | None, **how: Any) -> WriteSummary:
        """`how` has the options of the `Job`."""
        if isinstance(source, Copy):
            self.stored(source.name)
        elif not isinstance(source, Pull):
            source = self._in_memory(source)
            name = name or source.name
        if name is None:
            raise InputError("Give the network a name to store it under: db.save(net, 'calls').")
        job = Job(self.endpoint, name, **how)
        if isinstance(source, Pull | Copy):
            return job.pull(source) if isinstance(source, Pull) else job.copy(source)
        written = job.load(source)
        self._last_names[source] = name
        return written

    def _name_of(self, network: AnyNetwork) -> str:
        shape = shape_of(network)
        names = [name for name, stored in self._catalog().items() if stored.shape == shape]
        if self._last_names.get(network) in names:
            return self._last_names[network]
        if len(names) != 1:
            where = f"stored as {' and as '.join(map(repr, names))}" if names else "not stored"
            advice = "Give a name: db.save(result, name)."
            raise StoreError(f"This result's network is {where}. {advice}")
        return names[0]

    def _warn_of_old_keys(self, name: str) -> None:
        warn_of_guessed_keys(name, self.stored(name).network.details)
