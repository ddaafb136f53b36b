"""The explorer: one HTML page about a network and its analyses, which needs no database."""

import base64
import hashlib
import html
from collections.abc import Sequence
from dataclasses import dataclass
from importlib import resources
from pathlib import Path

import jinja2
import pandas as pd

from .. import __version__
from ..analyses import kind_named
from ..analyses.network import all_sections, read_results
from ..analyses.record import Results
from ..analyses.sections import Link, Section
from ..analytics._util.progress import progress
from ..analytics.core.errors import InputError
from ..analytics.core.result import Result
from ..analytics.core.two_mode import AnyNetwork
from ..change.history import read_history
from ..loaders.files import saving_path
from ..store.catalog import StoredNetwork, read_one_consistently
from ..store.connection import Connection
from ..store.schema import NETWORK
from ..summary import WriteSummary
from .content import key_of, packed_content
from .history import history_section

__all__ = ["Explorer", "explore", "explore_stored", "page_path"]

# The script's files. They are joined into one scope, and each uses only those before it.
MODULES = ("dom", "data", "search", "table", "drawing", "map", "parts", "group", "views", "report")
NOTEBOOK_HEIGHT = 760  # pixels


@dataclass(frozen=True, repr=False)
class Explorer:
    """An interactive page: a map, a search box, and a view of each entity and group.

    It shows in a notebook by itself. It makes no request, so it works offline. `html` is the
    whole page.
    """

    html: str

    def save(self, path: str | Path) -> Path:
        """Write the page as one .html file, and return its `path`."""
        path = page_path(path)
        path.write_bytes(self.html.encode())
        return path

    def __repr__(self) -> str:
        return f"<Explorer: a page of {len(self.html) / 1e6:.1f} MB>"

    def _repr_html_(self) -> str:
        # The sandbox keeps the page's script away from the notebook and its kernel.
        return (
            f'<iframe title="Overlace" sandbox="allow-scripts allow-downloads allow-modals" '
            f'width="100%" height="{NOTEBOOK_HEIGHT}" style="border: 1px solid #dde1e6" '
            f'srcdoc="{html.escape(self.html)}"></iframe>'
        )


def page_path(path: str | Path) -> Path:
    """The path, once it is known to be one that a page can be saved to."""
    return saving_path(path, "report", [".html", ".htm"])


def explore(result: Result, path: str | Path | None, show: str | Sequence[str]) -> Explorer:
    """The page of one result in memory, which is saved if a path is given."""
    if path is not None:
        page_path(path)
    results = _results_around(result)
    network = results[NETWORK]
    name = result.name if isinstance(result, WriteSummary) else network.name or "Network"
    page = _render(name, network, all_sections(results), None, show)
    if path is not None:
        page.save(path)
    return page


def explore_stored(connection: Connection, name: str, show: str | Sequence[str] = ()) -> Explorer:
    """The page of a stored network and all its analyses, as they were at one moment."""

    def read(stored: StoredNetwork) -> tuple[StoredNetwork, Results, pd.DataFrame]:
        results = read_results(connection, stored, stored.analyses)
        return stored, results, read_history(connection, stored)

    with progress(f"Reading {name}"):
        stored, results, history = read_one_consistently(connection, name, read)
    sections = all_sections(results)
    if len(history):
        sections.append(history_section(history, results[NETWORK], sections))
    created = max(part.properties["created"] for part in stored.parts.values())
    return _render(name, results[NETWORK], sections, created.iso_format()[:10], show)


def _results_around(result: Result) -> Results:
    """A result together with the network that it is about."""
    if isinstance(result, WriteSummary):
        return {NETWORK: result.network, **result.results}
    if result._kind:
        whole = kind_named(result._kind).whole_of(result)
        return {NETWORK: whole.network, result._kind: whole}
    if isinstance(result, AnyNetwork):
        return {NETWORK: result}
    raise InputError(f"A {type(result).__name__} has no page to explore; use plot() or to_frame().")


def _render(
    name: str,
    network: AnyNetwork,
    sections: Sequence[Section],
    created: str | None,
    show: str | Sequence[str],
) -> Explorer:
    with progress("Making the page"):
        content = packed_content(name, network, sections, show)
    script = "\n".join(_read(f"{module}.js") for module in MODULES)
    template = jinja2.Template(_read("report.html"), autoescape=True, trim_blocks=True)
    page = template.render(
        name=name,
        created=created,
        version=__version__,
        sections=[{"key": key_of(s), "title": s.title, "text": _text_of(s)} for s in sections],
        content=content,
        style=_read("report.css"),
        script=script,
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    )
    return Explorer(page)


def _text_of(section: Section) -> str:
    pieces = (piece for said in section.findings for piece in (*said, " "))
    return "".join(piece.text if isinstance(piece, Link) else piece for piece in pieces)


def _read(name: str) -> str:
    return resources.files(__name__).joinpath(name).read_text(encoding="utf-8")
