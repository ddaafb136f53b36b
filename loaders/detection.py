"""Which format a file is in, and which reader takes it."""

import re
from collections.abc import Callable
from pathlib import Path

from ..analytics._util.checks import one_of
from ..analytics.core.errors import InputError
from .draft import Draft, ReadOptions
from .files import plain_name
from .formats import bibliography, lists, numbered, tables
from .formats.gml import read_gml
from .formats.json_graphs import read_json
from .formats.xml_graphs import read_xml
from .objects import read_frame
from .tables.headings import named_ends
from .tables.layout import read_grid

TEXT_READERS: dict[str, Callable[[str, ReadOptions], Draft]] = {
    "csv": tables.read_delimited,
    "konect": tables.read_konect,
    "gdf": tables.read_gdf,
    "mitab": tables.read_mitab,
    "sif": lists.read_sif,
    "adjlist": lists.read_adjacency_list,
    "gmt": lists.read_gmt,
    "cmty": lists.read_communities,
    "cxt": lists.read_context,
    "dat": lists.read_transactions,
    "gml": read_gml,
    "pajek": numbered.read_pajek,
    "mtx": numbered.read_matrix_market,
    "dl": numbered.read_dl,
    "json": read_json,
    "bibtex": bibliography.read_bibtex,
    "ris": bibliography.read_ris,
    "wos": bibliography.read_web_of_science,
}
BYTE_READERS: dict[str, Callable[[bytes, ReadOptions], Draft]] = {
    "xlsx": lambda data, options: read_grid(tables.sheet_grid(data, options, named_ends), options),
    "parquet": lambda data, options: read_frame(
        tables.parquet_frame(data), options, from_file=True
    ),
    "graphml": read_xml,
    "gexf": read_xml,
}
_LAYOUTS = ("links", "matrix")  # of a table, whether it is text, a workbook or a frame
_ALIASES = {"tsv": "csv", "txt": "csv", "net": "pajek", "paj": "pajek", "xml": "graphml"}
_ALIASES |= {"xlsm": "xlsx", "pq": "parquet", "mm": "mtx", "bib": "bibtex", "ciw": "wos"}
_ALIASES |= dict.fromkeys(["cyjs", "jsonl", "ndjson", "hif"], "json")
FORMATS = (*_LAYOUTS, *TEXT_READERS, *BYTE_READERS)

# Openings that no link table has. They outrank the extension, as in UCINET's own `.dat` files.
_SIGNATURES = {
    "parquet": rb"PAR1\x15",
    "dot": rb'(\s*(//.*|/\*(?s:.*?)\*/))*\s*(strict\s+)?(di)?graph\b\s*(\w+|"[^"]*")?\s*\{',
    "cx": rb'\s*\[\s*\{\s*"(numberVerification|CXVersion)"',
    "xgmml": rb"\s*<(?s:.*)cs\.rpi\.edu/XGMML",
    "gexf": rb"\s*(<\?xml[^>]*>\s*)?<gexf",
    "graphml": rb"\s*(<\?xml|<(\w+:)?graphml)",
    "mtx": rb"%+MatrixMarket",
    "konect": rb"% ?(sym|asym|bip)\s",
    "pajek": rb"(%[^\r\n]*+\s++)*+\*(vertices\s+\d|network\s)",
    "dl": rb"\s*dl[\s,]+(n[rc]?\s*=|format\s*=)",
    "gml": rb'(creator "[^"]*"\s*)?graph\s*\[',
    "gdf": rb"\s*nodedef>",
    "mitab": rb"\s*(#?ID\(?s?\)? interactor A|#?(uid|unique_identifier_)A\t"
    rb"|(([\w -]+:[^\t\n]+|-)\t){2}([^\t\n]*\t){4}psi-mi:|([^\t\n]*:[^\t\n]*\t){7}.*\btaxid:)",
    "bibtex": rb"\s*@(article|book|inproceedings|incollection|misc|string|comment)\s*\{",
    "ris": rb"\s*(?-i:TY  - )",
    "wos": rb"\s*(?-i:FN .*\s+VR 1)",
    "json": rb'\s*(\[\s*)?\{\s*"',
    "lfs": rb"version https://git-lfs",
    "xls": rb"\xd0\xcf\x11\xe0",
}

_THROUGH_GEPHI = "Open it in Gephi, and export it as GraphML."
_THROUGH_CYTOSCAPE = "Open it in Cytoscape, and export the network as GraphML."
_AS_TABLE = "Save its table as CSV or .xlsx."
# Formats that we know of and do not read: their extensions, their name and the way out.
_REFUSED = {
    "dot gv": ("Graphviz DOT", _THROUGH_GEPHI),
    "tlp": ("Tulip", _THROUGH_GEPHI),
    "vna": ("NetDraw VNA", _THROUGH_GEPHI),
    "gephi": ("a Gephi project", _THROUGH_GEPHI),
    "cx cx2": ("Cytoscape CX", _THROUGH_CYTOSCAPE),
    "xgmml": ("XGMML", _THROUGH_CYTOSCAPE),
    "cys": ("a Cytoscape session", _THROUGH_CYTOSCAPE),
    "g6 s6": ("graph6 or sparse6", "Read it with NetworkX, and pass the graph."),
    "lgl": ("LGL", "Read it with igraph, and pass the graph."),
    "pkl pickle gpickle": ("a Python pickle", "If you trust it, load it and pass the object."),
    "mat npz npy": ("a binary matrix", "Load it with SciPy or NumPy, and pass the matrix."),
    "rds rda rdata": ("R data", "In R, write it with write.csv or igraph's write_graph."),
    "ttl rdf owl nt": ("RDF", "Select the two ends with SPARQL, and save them as CSV."),
    "cypher cql dump": ("a Neo4j script or dump", "Load it into Neo4j, and pull the network."),
    "##h ##d": ("UCINET's binary format", "Export it from UCINET as DL."),
    "xls": ("an Excel 97 workbook", _AS_TABLE),
    "ods": ("an OpenDocument spreadsheet", _AS_TABLE),
    "sav dta": ("SPSS or Stata data", _AS_TABLE),
    "lfs": ("a Git LFS pointer", "Fetch the file itself with `git lfs pull`."),
    "zip tar 7z": ("an archive", "Unpack it, and read the file inside."),
}


def format_named(name: str) -> str:
    """The format that an option names, by its name or by its extension."""
    name = str(name).lower().lstrip(".")
    return one_of("format", _ALIASES.get(name, name), FORMATS)


def find_format(path: Path, data: bytes, chosen: str | None = None) -> str:
    """The chosen format; or else the one that the opening shows, or else the extension."""
    if chosen and chosen not in _LAYOUTS:
        return chosen
    opening = data[:4096].removeprefix(b"\xef\xbb\xbf").replace(b"\xc2\xa0", b" ")
    if opening.startswith((b"\xff\xfe", b"\xfe\xff")):
        opening = opening.decode("utf-16", "ignore").encode()
    name = plain_name(path)
    extension = "cmty" if name.endswith(".cmty.txt") else Path(name).suffix[1:]
    shown = (kind for kind, mark in _SIGNATURES.items() if re.match(mark, opening, re.IGNORECASE))
    kind = next(shown, _ALIASES.get(extension, extension))
    if chosen:
        return kind if kind in ("xlsx", "parquet") else "csv"
    if kind == "xls" and not data.startswith(b"\xd0"):  # many programs call their text so
        return "csv"
    for extensions, (title, way_out) in _REFUSED.items():
        if kind in extensions.split():
            raise InputError(f"it is {title}, which Overlace does not read. {way_out}")
    return kind if kind in TEXT_READERS or kind in BYTE_READERS else "csv"
