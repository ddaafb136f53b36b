"""The pages that the local server serves at /browser/: Neo4j Browser, with our guide and style."""

import json
import secrets
import shutil
from collections.abc import Collection, Sequence
from pathlib import Path
from zipfile import ZipFile

from .. import browser
from ..cypher import FOLDER
from .jars import Jar
from .machine import HOST

GUIDE, SCRIPT = "overlace.html", "overlace.js"
# Browser calls outside services even with telemetry off; this policy stops it.
BROWSER_POLICY = (
    "default-src 'self'; style-src 'self' 'unsafe-inline'; img-src 'self' data:; "
    "font-src 'self' data:; object-src 'none'; base-uri 'none'; frame-ancestors 'none'; "
    "connect-src 'self' ws://127.0.0.1:* ws://localhost:*"
)
# Edits to Browser's files as they are unpacked: the file, its text, and what replaces it.
EDITS = [
    ("index.html", "</head>", f'<script src="{SCRIPT}"></script></head>'),
    # Browser colours a new label by the number of rules so far, and with ours that would be past
    # the end of its palette, which leaves the label grey.
    ("app-*.js", "t.length-1>d?0:t.length-1", "(t.length-1)%d.length"),
    # To mark a caption as cut, Browser drops words that did fit, so "VESPIGNANI, A" becomes "A…".
    ("app-*.js", '${e.text.split(" ").slice(0,-1).join(" ")} ${n}', "${e.text} ${n}"),
    ("app-*.js", 'return t+"…"})(t[e-1]', 'return(e.text||t)+"…"})(t[e-1]'),
]


def unpack(jars: list[Jar], library: Path, folder: Path) -> None:
    """Put Browser and our files in a folder for the class path, since Neo4j serves just one."""
    jar = next(jar for jar in jars if jar.artifact == "neo4j-browser")
    pages, done = folder / "browser", folder / f"{jar.sha256}.{len(EDITS)}-edits"
    if not done.exists():
        shutil.rmtree(folder, ignore_errors=True)  # another version, or half of this one
        with ZipFile(library / jar.filename) as archive:
            archive.extractall(folder, [n for n in archive.namelist() if n.startswith("browser/")])
        for pattern, old, new in EDITS:
            for path in pages.glob(pattern):
                path.write_bytes(path.read_bytes().replace(old.encode(), new.encode()))
        publish_guide(folder, None)
        done.touch()


def publish_guide(
    folder: Path, offers: Sequence[Collection[str]] | None, refresh: bool = False
) -> None:
    """Write the guide for networks that meet these needs. A running server picks it up.

    Unless `refresh` is set, a guide that was written for the same needs is kept.
    """
    record, wanted = folder / "offers.json", json.dumps(offers and sorted(map(sorted, offers)))
    if refresh or not record.exists() or record.read_text() != wanted:
        # The two go together: a guide under an older script would ignore what is typed.
        script = (FOLDER / "guide.js").read_text(encoding="utf-8")
        # With autoComplete, Browser adds every relationship among the nodes of a drawing.
        defaults = {"neo4j.grass": browser.style_rules(), "neo4j.settings": {"autoComplete": False}}
        pages = {SCRIPT: f"{script}fillIn({json.dumps(defaults)});", GUIDE: browser.guide(offers)}
        for name, text in pages.items():
            pending = folder / secrets.token_hex(8)
            pending.write_text(text, encoding="utf-8")
            pending.replace(folder / "browser" / name)
        record.write_text(wanted)


def browser_settings(http_port: int) -> dict[str, str]:
    """The settings by which Browser opens the guide after the login."""
    origin = f"http://{HOST}:{http_port}"
    return {
        "browser.remote_content_hostname_whitelist": HOST,
        "browser.post_connect_cmd": f"guide {origin}/browser/{GUIDE}",
        # To a Browser that was opened through localhost, the guide comes from another origin.
        "dbms.security.http_static_content_security_policy_header": f"{BROWSER_POLICY} {origin}",
    }
