"""The options that say where a network comes from, and under which name it is stored."""

from __future__ import annotations

from dataclasses import dataclass, fields
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, BadParameter, Option

import overlace as ol

from ..analytics._util.progress import log
from .app import Force, Replace, key_values

if TYPE_CHECKING:
    from ..analytics.core.two_mode import AnyNetwork

Text = str | None
Key = Annotated[Text, Option(help="Query: the property that gives entities' ids, or none.")]
GroupKey = Annotated[Text, Option(help="Query: the property that gives groups' ids, or none.")]
Attach = Annotated[
    bool | None, Option(help="Query: give each of your nodes a PULLED_FROM from its entity.")
]
WriteBack = Annotated[
    bool | None, Option(help="Query: keep community, cluster and bridge score on your nodes.")
]


@dataclass(frozen=True, kw_only=True)
class RowOptions:
    """How rows become links, in a file and in a query alike."""

    weight: Annotated[Text, Option(help="The column of weights, or none.")] = None
    mirrored: Annotated[
        bool | None, Option(help="Whether a link that is listed both ways counts once.")
    ] = None
    min_weight: Annotated[
        float | None, Option(help="Leave out lighter links; with --project, of the projection.")
    ] = None
    mutual: Annotated[
        bool, Option("--mutual", help="Keep only the links that are listed both ways.")
    ] = False
    start: Annotated[Text, Option(metavar="TIME", help="Leave out earlier rows.")] = None
    end: Annotated[Text, Option(metavar="TIME", help="Leave out rows from then on.")] = None


@dataclass(frozen=True, kw_only=True)
class FileOptions:
    """What applies only to a file. Each field has the name of its option of `ol.read`."""

    format: Annotated[Text, Option(help="File: its format, if the extension misleads.")] = None
    two_mode: Annotated[
        bool | None, Option("--two-mode/--one-mode", help="File: it holds memberships, or links.")
    ] = None
    swap: Annotated[bool, Option("--swap", help="File: swap its entities and groups.")] = False
    nodes: Annotated[
        list[Path] | None, Option(help="File: a table of entities; may be repeated.")
    ] = None
    groups: Annotated[
        list[Path] | None, Option(help="File: a table of groups; may be repeated.")
    ] = None
    sheet: Annotated[Text, Option(help="File: the sheet of a workbook.")] = None
    encoding: Annotated[Text, Option(help="File: its encoding, such as cp1250.")] = None
    decimal: Annotated[Text, Option(metavar=".|,", help="File: its decimal mark.")] = None
    header: Annotated[bool | None, Option(help="File: whether its first row names columns.")] = None
    source: Annotated[
        list[str] | None, Option(help="File: a column of first ends, or of entities.")
    ] = None
    target: Annotated[
        list[str] | None, Option(help="File: a column of second ends, or of groups.")
    ] = None
    split: Annotated[Text, Option(help="File: what parts several names in a cell, or none.")] = None
    missing: Annotated[Text, Option(help="File: text that means nobody, such as NA.")] = None
    time: Annotated[Text, Option(help="File: the column of times, or none.")] = None
    distance: Annotated[Text, Option(help="File: a column in which less means closer.")] = None
    type: Annotated[Text, Option(help="File: the column of kinds of link, or none.")] = None
    day_first: Annotated[bool | None, Option(help="File: whether 01/02 is in February.")] = None


def _given(values: object, *groups: type) -> dict[str, Any]:
    """The fields of these groups that were given, as Python takes them: "none" is False."""
    given = {
        field.name: getattr(values, field.name)
        for group in groups
        for field in fields(group)
        if getattr(values, field.name) != field.default
    }
    optional = ("weight", "time", "type", "split", "key", "group_key")
    nothing = [name for name in optional if given.get(name) == "none"]
    return given | dict.fromkeys(nothing, False)


@dataclass(frozen=True, kw_only=True)
class QueryOptions:
    via: Annotated[
        list[str] | None,
        Option(metavar="TYPE", help="With --entities: follow only this type. Repeat it."),
    ] = None
    param: Annotated[
        list[str] | None, Option("-p", "--param", metavar="KEY=VALUE", help="Query: a parameter.")
    ] = None
    key: Key = None
    label: Annotated[
        list[str] | None, Option(help="Query: a property that names entities. Repeat it.")
    ] = None
    group_key: GroupKey = None
    group_label: Annotated[
        list[str] | None, Option(help="Query: a property that names groups. Repeat it.")
    ] = None
    thing_label: Annotated[
        list[str] | None,
        Option(metavar="LABEL.PROPERTY", help="Query: copy this as shared things' names."),
    ] = None
    attach: Attach = None
    write_back: WriteBack = None
    server: Annotated[
        Text,
        Option("--from", metavar="URI", help="Query: read this other server; see the guide."),
    ] = None


@dataclass(frozen=True, kw_only=True)
class Input(QueryOptions, RowOptions, FileOptions):
    """A file, a stored network's name or a query, and how to read it."""

    origin: Annotated[
        Text, Argument(metavar="[NAME-OR-FILE]", help="A stored network, or a file.")
    ] = None
    entities: Annotated[
        Text, Option(metavar="LABEL", help="Pull these nodes from Neo4j, with all that ties them.")
    ] = None
    cypher: Annotated[Text, Option(help="Pull the network from Neo4j with this query.")] = None
    project: Annotated[
        Text, Option(metavar="entities|groups", help="Project a two-mode network onto a side.")
    ] = None
    largest_component: Annotated[
        bool, Option("--largest-component", help="Keep only the largest component.")
    ] = False

    def __post_init__(self) -> None:
        if [self.origin, self.entities, self.cypher].count(None) != 2:
            raise BadParameter(
                "Give either a stored network or a file, or --entities LABEL, or --cypher QUERY."
            )
        if self.origin is None:
            self._refuse("a query", FileOptions, but="two_mode")
        else:
            self._refuse("a file or a stored network", QueryOptions)

    def _refuse(self, source: str, *groups: type, but: str = "") -> None:
        for option in _given(self, *groups).keys() - {but}:
            flag = "from" if option == "server" else option.replace("_", "-")
            raise BadParameter(f"--{flag} does not apply to {source}.")

    @property
    def file_stem(self) -> str:
        name = Path(self.origin or "pulled").name.removeprefix("out.")  # KONECT's files start so
        return Path(Path(name).stem if name.lower().endswith(".gz") else name).stem

    def stored_name(self, db: ol.Database) -> str | None:
        """The stored network that is meant, unless a file or a query is."""
        if self.origin is None or Path(self.origin).is_file():
            return None
        path = Path(self.origin)
        if (path.suffix or len(path.parts) > 1) and self.origin not in db:
            return None  # the reader says what is wrong with it
        self._refuse("a stored network", FileOptions, RowOptions, but="min_weight")
        return db.stored(self.origin).name

    def resolve(self, db: ol.Database) -> str | ol.Pull | ol.Copy | AnyNetwork:
        """The source, as the methods of `Database` take it."""
        shaping: dict[str, Any] = {
            "project": self.project,
            "largest_component": self.largest_component,
        }
        if self.origin is None:
            options = _given(self, QueryOptions, RowOptions)
            parameters = key_values(options.pop("param", None))
            return ol.Pull(
                self.cypher or "", parameters, entities=self.entities, **options, **shaping
            )
        if name := self.stored_name(db):
            copy = ol.Copy(name, min_weight=self.min_weight or None, **shaping)
            return name if copy == ol.Copy(name) else copy
        path, options = Path(self.origin or ""), _given(self, FileOptions, RowOptions)
        least = options.pop("min_weight", None) if self.project else None
        network = ol.read(path, **options)
        log.info("Read %s: %s", path.name, network.report)
        return ol.Copy(self.file_stem, min_weight=least, **shaping).reshape(network)

    def network(self, db: ol.Database) -> AnyNetwork:
        """The network in memory. Nothing is stored."""
        source = self.resolve(db)
        return db.network(source) if isinstance(source, str | ol.Pull | ol.Copy) else source


@dataclass(frozen=True)
class Saving:
    """Where a network and its analysis go."""

    name: Annotated[
        Text,
        Option("--name", "--as", help="The name to store it under; a stored network is copied."),
    ] = None
    replace: Replace = False
    force: Force = False

    def arguments(self, db: ol.Database, given: Input) -> tuple[Any, dict[str, Any]]:
        """The source and the options for `Database.save` or `Database.analyze`."""
        if given.origin is None and self.name is None:
            raise BadParameter("A pulled network needs --name NAME.")
        source = given.resolve(db)
        if isinstance(source, ol.Copy) and self.name in (None, source.name):
            raise BadParameter(f"That makes another network out of {source.name}; add --as NAME.")
        name = self.name or (source if isinstance(source, str) else given.file_stem)
        return source, {"name": name, "replace": self.replace, "force": self.force}

    def analyze(
        self, db: ol.Database, given: Input, kind: str | None, **options: Any
    ) -> ol.WriteSummary:
        source, how = self.arguments(db, given)
        return db.analyze(source, kind=kind, **how, **options)
