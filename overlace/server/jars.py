"""The makers' jars of Neo4j: fetched once, checked against pinned digests, shared by all homes."""

import hashlib
import logging
import os
import shutil
from multiprocessing.pool import ThreadPool
from pathlib import Path
from typing import NamedTuple

from platformdirs import user_cache_path

from ..analytics._util.progress import log, progress
from ..analytics.core.errors import ServerError
from .machine import locked_folder

MANIFEST = Path(__file__).with_name("jars.tsv")


class Jar(NamedTuple):
    """A line of the manifest: Maven coordinates, and what the file must be."""

    group: str
    artifact: str
    version: str
    classifier: str
    size: int
    sha256: str

    @property
    def filename(self) -> str:
        return "-".join(filter(None, self[:4])) + ".jar"

    def is_at(self, path: Path) -> bool:
        return path.is_file() and hashlib.sha256(path.read_bytes()).hexdigest() == self.sha256


def read_manifest(path: Path = MANIFEST) -> list[Jar]:
    rows = (line.split("\t") for line in path.read_text(encoding="utf-8").splitlines())
    return [Jar(g, a, v, c, int(size), digest) for g, a, v, c, size, digest in rows]


def version_of(jars: list[Jar]) -> str:
    return next(jar.version for jar in jars if jar.artifact == "neo4j")


def fetch(jars: list[Jar]) -> Path:
    """The folder that holds these jars, after downloading any that is missing or damaged."""
    cache = Path(os.environ.get("OVERLACE_CACHE") or user_cache_path("overlace", appauthor=False))
    folder = cache.resolve() / f"neo4j-{version_of(jars)}"
    if _missing(jars, folder):  # a complete cache may be read-only
        with locked_folder(folder, "download.lock", "OVERLACE_CACHE"):
            if missing := _missing(jars, folder):  # another process may have fetched them meanwhile
                _download_all(missing, folder, version_of(jars))
    return folder


def _missing(jars: list[Jar], folder: Path) -> list[Jar]:
    return [jar for jar in jars if not jar.is_at(folder / jar.filename)]


def _download_all(jars: list[Jar], folder: Path, version: str) -> None:
    size = sum(jar.size for jar in jars)
    log.info("Downloading Neo4j Community %s (%.0f MB, once) to %s", version, size / 1e6, folder)
    logging.getLogger("jgo").addHandler(logging.NullHandler())  # failures are reported below
    scratch = folder / "partial"  # jgo trusts whatever it finds there, so start it empty
    shutil.rmtree(scratch, ignore_errors=True)
    try:
        # This pool's threads are daemons, so that Ctrl-C need not wait for a download.
        with progress("Downloading Neo4j", size) as advance, ThreadPool(8) as pool:
            for done in pool.imap_unordered(lambda jar: _download(jar, scratch, folder), jars):
                advance(done)
    finally:
        shutil.rmtree(scratch, ignore_errors=True)


def _download(jar: Jar, scratch: Path, folder: Path) -> int:
    from jgo.maven import MavenContext

    mirror = os.environ.get("OVERLACE_MAVEN_MIRROR")
    remotes = {"mirror": mirror.rstrip("/")} if mirror else None
    maven = MavenContext(repo_cache=scratch, remote_repos=remotes, timeout=60)
    component = maven.project(jar.group, jar.artifact).at_version(jar.version)
    try:
        path = component.artifact(classifier=jar.classifier).resolve()
    except (OSError, RuntimeError) as error:
        # The error's own text holds the address, and a mirror's address may hold a password.
        cause = getattr(error, "strerror", None) or (
            "the connection failed" if isinstance(error, OSError) else "the repository lacks it"
        )
        raise ServerError(
            f"Could not download {jar.filename}: {cause}. Run the command again to resume, "
            "or set OVERLACE_MAVEN_MIRROR or NEO4J_URI."
        ) from None
    if not jar.is_at(path):
        raise ServerError(
            f"The download of {jar.filename} does not match its SHA-256 and was discarded. "
            "Run the command again to resume."
        )
    path.replace(folder / jar.filename)
    return jar.size
