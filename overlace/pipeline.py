"""The order of a write: get the network, analyse it, and store it by the fastest route.

Only `Job._store` decides whether a network is new, the same as the stored one, or its replacement.
"""

from __future__ import annotations

import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import AbstractContextManager, closing, suppress
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import chain
from typing import Any

from .analyses import KINDS, kind_named
from .analyses.running import Computed, Requests, run_analyses
from .analytics._util.progress import in_background, log, progress
from .analytics.core.errors import InputError, OverlaceError, StoreError, option
from .analytics.core.network import Network
from .analytics.core.two_mode import AnyNetwork
from .change.absence import Absences
from .change.history import encode_events, list_changes
from .change.succession import Matching
from .endpoint import Endpoint
from .store.archive import Moved
from .store.catalog import StoredNetwork, find_network, read_one_consistently
from .store.encode import encode_network, shape_of
from .store.old_formats import unverified_tables
from .store.pull.identity import read_origins
from .store.pull.network import pull_network
from .store.pull.source import Copy, Pull, Source, encode_source, read_pull, read_source
from .store.read import Snapshot
from .store.schema import ENTITY, FORMAT, GROUP, NETWORK
from .store.tables import Part
from .store.write.commit import Change
from .store.write.difference import compare
from .store.write.transaction import Writer, writer_of
from .summary import WriteSummary

WORTH_IMPORTING = 300_000  # nodes and relationships; the importer takes seconds to start
MAX_NAME = 200
KEY_OPTIONS = {ENTITY: "key", GROUP: "group_key"}


@dataclass(frozen=True)
class Job:
    """One all-or-nothing write to the network `name`."""

    endpoint: Endpoint
    name: str
    requests: Requests = field(default_factory=dict)
    ready: Sequence[Computed] = ()  # those that are done already
    replace: bool = False
    force: bool = False
    # Is given the network and the results, by kind, before they are written.
    preview: Callable[[Mapping[str, Any]], None] | None = None
    began: float = field(default_factory=time.perf_counter)

    def __post_init__(self) -> None:
        name = self.name
        if not (
            isinstance(name, str) and name.strip() and name.isprintable() and len(name) <= MAX_NAME
        ):
            raise InputError(
                f"A network needs a name of 1 to {MAX_NAME} printable characters, not {name!r}."
            )

    def load(self, network: AnyNetwork) -> WriteSummary:
        """Store a network that is in memory. A local server starts while it is analysed."""
        links = network.n_links if isinstance(network, Network) else network.n_memberships
        expected = (network.n_entities + links) * (3 if self.requests else 1)
        is_first, job = self.endpoint.is_new, self
        offline = is_first and expected >= WORTH_IMPORTING
        # A replacement has to wait for the stored groups that it goes on from.
        if (waiting := self.endpoint.warm_up(start=not offline)) and (is_first or not self.replace):
            job = self._analysed(network)
            if is_first:  # otherwise stored groups may yet hand on their names
                job = job._previewed(network)
        if offline and waiting:
            parts = job._parts(encode_source(Source(network)))
            if self.endpoint.import_offline(self.name, parts):
                self.endpoint.publish_guide()
                return job._summary(network, parts, sum(part.size for part in parts))
        with self._writer() as writer:
            return job._store(writer, Source(network), is_of_result=bool(self.ready))

    def pull(self, pull: Pull) -> WriteSummary:
        """Store what a query returns. `attach` and `write_back` stay as they were, if not given."""
        with self._writer() as writer:
            earlier = read_pull(writer.stored)[0] if writer.stored else None
            if earlier and not pull.server:
                attach = earlier.attach if pull.attach is None else pull.attach
                write_back = earlier.write_back if pull.write_back is None else pull.write_back
                pull = replace(pull, attach=attach, write_back=write_back)
            named = [key for key in KEY_OPTIONS.values() if getattr(pull, key)]
            return self._store(writer, self._run_pull(writer, pull, {}, named))

    def copy(self, copy: Copy) -> WriteSummary:
        with self._writer() as writer:
            read = partial(read_source, writer.connection)
            source = read_one_consistently(writer.connection, copy.name, read)
            return self._store(writer, source.copied(copy))

    def analyse_stored(self) -> WriteSummary:
        with self._writer() as writer:
            with progress(f"Reading {self.name}"):
                network = self._snapshot(writer).network()
            return self._write(writer, Source(network), None)

    def refresh(self, changed: Mapping[str, Any]) -> WriteSummary:
        """Pull again, with some options `changed`, and repeat the analyses."""
        with self._writer() as writer:
            pull, memory = read_pull(self._snapshot(writer).stored)
            if not pull:
                raise StoreError(
                    f"{self.name!r} was not pulled with Cypher. Load its file again with --replace."
                )
            named = [key for key in KEY_OPTIONS.values() if key in changed]
            memory, confirmed = dict(memory), [getattr(pull, key) for key in named]
            if guessed := [key for key in memory.pop("guessed_keys", ()) if key not in confirmed]:
                memory["guessed_keys"] = guessed
            if "query" in changed:
                memory.pop("reads_stored", None)
            source = self._run_pull(writer, replace(pull, **changed), memory, named)
            return self._write(writer, source, encode_source(source), repeat=True)

    def _writer(self) -> AbstractContextManager[Writer]:
        return writer_of(self.endpoint.connection, self.name)

    def _snapshot(self, writer: Writer) -> Snapshot:
        if not writer.snapshot:  # it was dropped while this job waited for the lock
            find_network(writer.connection, {}, self.name)
        assert writer.snapshot
        return writer.snapshot

    def _run_pull(
        self, writer: Writer, pull: Pull, memory: Mapping[str, Any], named: Sequence[str]
    ) -> Source:
        """`named` are the options in which the user has just named a key, which is no guess."""
        earlier = read_origins(writer.snapshot) if writer.snapshot else {}
        for label, origins in earlier.items():
            key = KEY_OPTIONS.get(GROUP if pull.project == "groups" else label, "")
            if key in named and getattr(pull, key) == origins.keying.key:
                earlier[label] = origins._replace(keying=origins.keying._replace(guessed=False))
        if writer.snapshot:
            writer.snapshot.start_reading([NETWORK])
        with progress("Running the query"):
            source = pull_network(self.endpoint.graph(pull.server), pull, memory, earlier)
        log.info("Pulled %s", source.network.report)
        return source.reshaped(pull)

    @property
    def _kinds(self) -> list[str]:
        return [*self.requests, *(one.kind for one in self.ready)]

    def _analysed(self, network: AnyNetwork) -> Job:
        """This job with all of its requests `ready`."""
        ready = [*self.ready, *run_analyses(network, self.requests)]
        return replace(self, ready=ready, requests={})

    def _previewed(self, network: AnyNetwork) -> Job:
        if self.preview and self.ready:
            self.preview({NETWORK: network} | {one.kind: one.result for one in self.ready})
        return replace(self, preview=None)

    def _store(self, writer: Writer, source: Source, is_of_result: bool = False) -> WriteSummary:
        """Store a network as new, as the one that is there, or in its place.

        A result is about links alone, so its network need not have the stored attributes.
        """
        snapshot = writer.snapshot
        if snapshot is None:
            return self._write(writer, source, encode_source(source))
        stored, (pull, memory) = snapshot.stored, read_pull(snapshot.stored)
        if is_of_result and (pull or not self.replace):
            shape = shape_of(source.network)
            if shape == stored.shape or shape == shape_of(snapshot.network()):
                return self._write(writer, source, None)
        part = encode_source(source)
        if not _is_same_data(stored, source, part):
            if not self.replace:
                what = "is not the network of this result" if is_of_result else "holds other data"
                going = f", which also drops its analyses ({', '.join(stored.analyses)})"
                raise StoreError(
                    f"{stored.name!r} {what}. Choose another name, "
                    f"or use {option('replace', True)}{going if stored.analyses else ''}."
                )
            return self._write(writer, source, part)
        if pull and not source.pull:  # the same network, so it still comes from that query
            source = Source(source.network, pull, read_origins(snapshot), memory)
            part = encode_source(source)
        snapshot.start_reading([NETWORK, *(kind for kind in KINDS if kind in self.requests)])
        if not (self.replace or snapshot.is_complete()):
            raise StoreError(
                f"Some of {stored.name!r} has been deleted by hand. To store it whole again, "
                f"use {option('replace', True)}."
            )
        # A write now only undoes changes by hand, or follows the user's nodes after a reload.
        if (self.replace or source.origins) and _differs_from_stored(snapshot, source, part):
            return self._write(writer, source, part, repeat=True)
        return self._write(writer, source, None)

    def _write(
        self, writer: Writer, source: Source, part: Part | None, repeat: bool = False
    ) -> WriteSummary:
        """Store the analyses of a network, and the network itself if its `part` is given.

        With `repeat`, the stored analyses are run again too, instead of going with the old network.
        """
        snapshot, network = writer.snapshot, source.network
        if not (part or self.requests or self.ready):
            return self._summary(network, [], 0)
        if not snapshot:
            job = self._analysed(network)._previewed(network)
            return job._commit(writer, network, Change(job._parts(part), force=self.force))
        job, matching = self._matched(snapshot, source, part, repeat)
        with progress(f"Comparing with what {self.name} holds"):
            absences = Absences(matching)
            change = Change(job._parts(part), (), self.force, matching.successors, absences.fate)
            change = replace(change, returns=absences.returns())
            changes = list_changes(matching) if part else None
        if changes is None:
            return job._commit(writer, network, change)
        layout = snapshot.stored.network.layout
        edited = unverified_tables(layout, lambda: encode_network(snapshot.network()).details)
        change = replace(change, events=encode_events(changes), unverified=edited)
        dropped = sorted({*snapshot.stored.analyses} - {*job._kinds})
        return replace(job._commit(writer, network, change), dropped=dropped, changes=changes)

    def _parts(self, network: Part | None) -> list[Part]:
        return [*([network] if network else []), *(one.part for one in self.ready)]

    def _commit(self, writer: Writer, network: AnyNetwork, change: Change) -> WriteSummary:
        outcome = writer.write(replace(change, leftovers=writer.leftovers()))
        self.endpoint.publish_guide()
        return self._summary(network, change.parts, *outcome)

    def _matched(
        self, snapshot: Snapshot, source: Source, part: Part | None, repeat: bool
    ) -> tuple[Job, Matching]:
        """This job with its analyses ready, and matched with the stored ones."""
        stored, job = snapshot.stored, self
        if repeat:
            kinds = sorted({*stored.analyses} - {*(one.kind for one in self.ready)})
            job = replace(
                self, requests={k: kind_named(k).stored_options(stored.parts[k]) for k in kinds}
            )
        continuing = [kind for kind in job._kinds if kind_named(kind).continues]
        continuing = [kind for kind in continuing if kind in stored.parts]
        # With a start, a group changes only where its links did. Older formats had another search.
        started = {
            kind
            for kind in continuing
            if kind in job.requests and "start" not in job.requests[kind]
            if repeat or (self.replace and kind_named(kind).history_fades)
            if repeat or stored.parts[kind].layout["format"] == FORMAT
        }
        snapshot.start_reading([NETWORK, *continuing, *(stored.analyses if part else job._kinds)])
        ready = []
        with in_background(partial(_earlier_results, snapshot, source, part, continuing)) as read:

            def start_of(kind: str) -> Any:
                return read.result()[1].get(kind) if kind in started else None

            with closing(run_analyses(source.network, job.requests, start_of)) as running:
                for one in chain(job.ready, running):
                    matching, earlier = read.result()
                    if one.kind in earlier.keys() - started:
                        one = replace(one, result=one.result.continuing(earlier[one.kind]))
                    matching.add(one.part)  # while another analysis may still be running
                    ready.append(one)
            matching = read.result()[0]
        return replace(job, ready=ready, requests={})._previewed(source.network), matching

    def _summary(
        self, network: AnyNetwork, parts: Sequence[Part], n_changed: int, moved: Moved | None = None
    ) -> WriteSummary:
        return WriteSummary(
            name=self.name,
            network=network,
            parts={part.kind: _shown(part) for part in parts},
            results={one.kind: one.result for one in self.ready},
            n_nodes=sum(part.n_nodes for part in parts),
            n_relationships=sum(part.n_relationships for part in parts),
            n_changed=n_changed,
            seconds=time.perf_counter() - self.began,
            **vars(moved or Moved()),
        )


def _earlier_results(
    snapshot: Snapshot, source: Source, part: Part | None, kinds: Sequence[str]
) -> tuple[Matching, dict[str, Any]]:
    """How the stored network matches the new one, and the stored results that others go on from."""
    matching, earlier = Matching(snapshot, source, part), {}
    for kind in kinds:
        with suppress(OverlaceError):  # a result that was changed by hand is found afresh
            earlier[kind] = kind_named(kind).restore(snapshot.reader(kind), matching.earlier)
    return matching, earlier


def _shown(part: Part) -> dict[str, Any]:
    """A part's counts and parameters."""
    values = {**part.parameters, **part.summary}
    return {
        k: v
        for k, v in values.items()
        if k != "top_bridges" and (v is not None or k in part.parameters)
    }


def _is_same_data(stored: StoredNetwork, source: Source, part: Part) -> bool:
    """Whether this very network was written, and by the same pull if it has one."""
    if any(stored.network.details[key] != part.details[key] for key in ("shape", "values")):
        return False
    return not source.pull or _question(source.pull) == _question(read_pull(stored)[0])


def _question(pull: Pull | None) -> Any:
    """What a pull asks for, apart from what shows in the data itself."""
    if pull is None:
        return None
    flags = bool(pull.attach), bool(pull.write_back), pull.largest_component, pull.mutual
    filters = pull.project, pull.min_weight or None, pull.start, pull.end
    return pull.query, repr(sorted(pull.parameters.items())), pull.server, flags, filters


def _differs_from_stored(snapshot: Snapshot, source: Source, part: Part) -> bool:
    successors = Matching(snapshot, source, part).successors
    return bool(compare(snapshot.part(NETWORK), part, successors).size) or not snapshot.is_regular
