"""Running the analyses that a job asks for, and making their tables."""

import subprocess
import sys
import time
from collections.abc import Callable, Generator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from ..analytics._util.progress import in_background
from ..analytics.core.errors import InputError
from ..analytics.core.network import Network
from ..analytics.core.two_mode import AnyNetwork
from ..store.tables import Nodes, Part, Relationships
from . import DEMO, MAIN_JOB, kind_named

Requests = Mapping[str, Mapping[str, Any]]  # the options of each kind of analysis to run


@dataclass(frozen=True)
class Computed:
    kind: str
    result: Any
    seconds: float

    @cached_property
    def part(self) -> Part:
        part = kind_named(self.kind).encode(self.result)
        tables: list[Nodes | Relationships] = [*part.nodes, *part.relationships]
        for table in tables:
            _ = table.stored  # its checksums, made now while another analysis may still be running
        return replace(part, summary={**part.summary, "seconds": round(self.seconds, 3)})


def requests_for(kind: str | None, options: Mapping[str, Any]) -> Requests:
    """Share out options among the analyses of the main job, or give them to one `kind`."""
    kinds = [kind_named(name) for name in ([kind] if kind else MAIN_JOB)]
    known = list(dict.fromkeys(option for one in kinds for option in one.options))
    for option in options.keys() - known:
        raise InputError(
            f"{f'The analysis {kind!r}' if kind else 'The main job'} has no option {option!r}. "
            f"It takes {', '.join(known)}."
        )
    return {one.name: {k: v for k, v in options.items() if k in one.options} for one in kinds}


def run_analyses(
    network: AnyNetwork, requests: Requests, start_of: Callable[[str], Any] = lambda kind: None
) -> Generator[Computed, None, None]:
    """The analyses that are requested, each as soon as it is done.

    Of several kinds, those that a two-mode network does not suit are left out. `start_of` gives
    the earlier result that a kind goes on from, or None. It may wait, while the others run.
    """

    def run(name: str) -> Computed:
        kind = kind_named(name)
        start = {"start": start_of(name)} if kind.continues else {}
        began = time.perf_counter()
        result = kind.compute(network, **{**start, **requests[name]})
        computed = Computed(name, result, time.perf_counter() - began)
        if not kind.continues:  # the others may yet take the ids of stored groups
            _ = computed.part
        return computed

    def run_communities() -> Computed:
        _compile_communities()
        return run("communities")

    suits = isinstance(network, Network) or len(requests) == 1
    names = [name for name in requests if kind_named(name).takes_two_mode or suits]
    # Each has steps that use one core, so the main job's two analyses run side by side.
    if tuple(names) == MAIN_JOB and requests["communities"].get("threads") != 1:
        with in_background(run_communities) as communities:
            yield run("affiliations")
            yield communities.result()
    else:
        yield from map(run, names)


def _compile_communities() -> None:
    """On a first run, let another process fill the cache: each compiles one kernel at a time.

    Whatever that process fails to do is compiled here, as usual.
    """
    from ..analytics._util.jit import awaits_compiling
    from ..analytics.communities.objective import choose_groups

    if awaits_compiling(choose_groups):
        job = "import sys, overlace as ol; ol.communities(ol.read(sys.argv[1])).bridges()"
        subprocess.run([sys.executable, "-P", "-c", job, DEMO], capture_output=True)
