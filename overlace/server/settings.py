"""The local server's configuration: its folders, ports, share of memory and safe settings."""

import os
import socket
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path

import psutil
from filelock import FileLock

from ..analytics.core.errors import InputError, ServerError

__all__ = ["HOST", "free_ports", "heap_megabytes", "locked_folder", "neo4j_settings"]

HOST = "127.0.0.1"
CONTAINER_LIMIT = Path("/sys/fs/cgroup/memory.max")
# Browser calls outside services even with telemetry off; this policy stops it.
BROWSER_POLICY = (
    "default-src 'self'; style-src 'self' 'unsafe-inline'; img-src 'self' data:; "
    "font-src 'self' data:; object-src 'none'; base-uri 'none'; frame-ancestors 'none'; "
    "connect-src 'self' ws://127.0.0.1:* ws://localhost:*"
)


@contextmanager
def locked_folder(folder: Path, lock_name: str, variable: str, mode: int = 0o777) -> Iterator[None]:
    """Make a folder and keep other processes out of it. `variable` is the setting that moves it."""
    try:
        folder.mkdir(mode=mode, parents=True, exist_ok=True)
        lock = FileLock(folder / lock_name).acquire()
    except OSError as error:
        raise ServerError(
            f"The local server cannot write to {folder}: {error.strerror}. Set {variable} to a "
            "folder that you can write to, or NEO4J_URI to another server."
        ) from error
    with lock:
        yield


def free_ports(preferred: Sequence[int]) -> list[int]:
    """Each preferred port if it is free, else another; 0 asks for any."""
    ports = []
    with ExitStack() as held:
        for port in preferred:
            try:
                listener = socket.create_server((HOST, 0 if _answers(port) else port))
            except OSError:
                listener = socket.create_server((HOST, 0))
            ports.append(held.enter_context(listener).getsockname()[1])
    return ports


def _answers(port: int) -> bool:
    """Whether a program listens there. macOS and Windows let us bind beside one on 0.0.0.0."""
    with socket.socket() as client:
        client.settimeout(0.2)
        return port != 0 and client.connect_ex((HOST, port)) == 0


def _memory_megabytes() -> int:
    """What the server may use: OVERLACE_MEMORY_MB, or half the machine's memory up to 32 GB."""
    chosen = os.environ.get("OVERLACE_MEMORY_MB")
    if chosen:
        if not chosen.isdecimal() or int(chosen) < 512:
            raise InputError(f"OVERLACE_MEMORY_MB must be a number from 512 up, not {chosen!r}.")
        return int(chosen)
    total = psutil.virtual_memory().total
    if CONTAINER_LIMIT.exists() and (limit := CONTAINER_LIMIT.read_text().strip()).isdecimal():
        total = min(total, int(limit))
    return min(max(total // 2 >> 20, 512), 32 << 10)


def heap_megabytes() -> int:
    return _memory_megabytes() * 3 // 5


def neo4j_settings(bolt_port: int, http_port: int) -> dict[str, str]:
    return {
        "server.default_listen_address": HOST,
        "server.bolt.listen_address": f"{HOST}:{bolt_port}",
        "server.bolt.advertised_address": f"{HOST}:{bolt_port}",
        "server.http.listen_address": f"{HOST}:{http_port}",
        "server.http.advertised_address": f"{HOST}:{http_port}",
        "server.memory.pagecache.size": f"{_memory_megabytes() - heap_megabytes()}m",
        "server.directories.import": "import",  # without it, LOAD CSV reads any file
        "db.tx_log.preallocate": "false",
        "db.tx_log.rotation.retention_policy": "keep_none",
        "dbms.usage_report.enabled": "false",
        "client.allow_telemetry": "false",
        "internal.dbms.bolt.netty_server_shutdown_quiet_period": "0",
    }
