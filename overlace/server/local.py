"""Starting, finding and stopping the server of one home folder."""

import json
import os
import secrets
import shutil
import subprocess
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

import psutil
from platformdirs import user_data_path

from ..analytics._util.progress import progress
from ..analytics.core.errors import ServerError
from . import jars, machine, web
from .machine import HOST, end_processes, failure_cause, is_alive, processes_of

START_SECONDS = 600  # long enough to recover from a crash during a large write
STOP_SECONDS = 60  # on a full disk, Neo4j never finishes stopping


@dataclass(frozen=True)
class Address:
    """Where a local server listens on 127.0.0.1, and the password of its user `neo4j`."""

    bolt_port: int
    http_port: int
    password: str = field(repr=False)

    @property
    def uri(self) -> str:
        """The address to give to a driver."""
        return f"bolt://{HOST}:{self.bolt_port}"

    @property
    def browser_url(self) -> str:
        """The address of Neo4j Browser, with all of the login filled in but the password."""
        return f"http://{HOST}:{self.http_port}/browser/?dbms=bolt://neo4j@{HOST}:{self.bolt_port}"


class LocalServer:
    """The Neo4j Community server that Overlace runs for one home folder.

    It listens on 127.0.0.1 only, and outlives the process that starts it. It is found again by
    its command line, which names the home, so there is no process id on disk to go stale.

    `home` is by default OVERLACE_HOME, or else `overlace` in the user's data folder. A `manifest`
    lists the jars of another Neo4j release, as `scripts/list_jars.py` prints them.
    """

    def __init__(self, home: str | Path | None = None, manifest: Path = jars.MANIFEST) -> None:
        default = user_data_path("overlace", appauthor=False).resolve()
        self.home = Path(home or os.environ.get("OVERLACE_HOME") or default).expanduser().resolve()
        self.jars = jars.read_manifest(manifest)
        self.version = jars.version_of(self.jars)
        # All that is ours is in one folder, so a home may be a folder with other things in it.
        self.folder = self.home / "neo4j"
        self.log_file = self.folder / "server.log"
        self.password_file = self.folder / "password"
        self.web_folder = self.folder / "web"
        self._ports_file = self.folder / "ports.json"
        self._scratch = self.folder / "importing"
        self._usual_ports = [7687, 7474] if self.home == default else [0, 0]
        self._calendar_release = not self.version.startswith("5.")

    @property
    def has_database(self) -> bool:
        """Whether the home holds a database yet."""
        return (self.folder / "data" / "databases").exists()

    def process(self) -> psutil.Process | None:
        """The server's Java process, or None if it is stopped."""
        processes = processes_of(self.folder)
        launchers = {process.info["ppid"] for process in processes}
        return next((process for process in processes if process.pid not in launchers), None)

    def address(self) -> Address:
        """Where the server listens, or last listened. It must have been started before."""
        if not self._ports_file.exists():
            raise ServerError(f"The local server of {self.home} has never been started.")
        bolt_port, http_port = json.loads(self._ports_file.read_text())
        if not self.password_file.exists():
            raise ServerError(f"The local server's password file {self.password_file} is missing.")
        return Address(bolt_port, http_port, self.password_file.read_text().strip())

    def download(self) -> Path:
        """Download Neo4j unless the cache holds it, and give the folder of its jars."""
        return self._library

    def start(self, settings: Mapping[str, str] | None = None) -> Address:
        """Start the server unless it is running, and wait until it answers.

        `settings` are lines for `neo4j.conf`, which override Overlace's own for this start.
        """
        if not self.process():
            self.download()  # first, so that a failed download leaves no home behind
        with self._lock():
            ports = self._usual_ports
            if self._ports_file.exists():
                ports = json.loads(self._ports_file.read_text())
            # Another program can take a port between our check and the server's start.
            for preferred in (ports, [0, 0], [0, 0]):
                if self._wait_until_started(self.process() or self._launch(preferred, settings)):
                    return self.address()
                if "already in use" not in self._log():
                    break
            cause = failure_cause(self._log())
            raise ServerError(f"Neo4j did not start: {cause} See {self.log_file}.")

    def stop(self) -> bool:
        """Stop the server and wait until it has ended. Returns whether it was running."""
        if not self.process():
            return False
        with self._lock(), progress("Stopping Neo4j"):
            end_processes(processes_of(self.folder), STOP_SECONDS)
        return True

    def import_offline(self, write_files: Callable[[Path], list[str]]) -> bool:
        """Make the home's first database with Neo4j's importer; return False if it has one.

        `write_files` fills a folder, and returns the arguments for `neo4j-admin database import
        full` there. The store is built beside those files, and moved into place by one rename.
        """
        self.download()
        with self._lock():
            if self.has_database or self.process():
                return False
            scratch = self._scratch
            try:
                (scratch / "conf").mkdir(parents=True)
                (scratch / "conf" / "neo4j.conf").write_text("db.tx_log.preallocate=false\n")
                arguments = write_files(scratch)
                with progress("Importing into a new database"):
                    self._run_admin_tool(scratch, "database", "import", "full", "neo4j", *arguments)
                shutil.rmtree(self.folder / "data", ignore_errors=True)  # at most a password hash
                (scratch / "data").rename(self.folder / "data")
            finally:
                shutil.rmtree(scratch, ignore_errors=True)
        return True

    @cached_property
    def _library(self) -> Path:
        return jars.fetch(self.jars)

    @cached_property
    def _java(self) -> str:
        return machine.find_java([21] if self._calendar_release else [17, 21])

    @contextmanager
    def _lock(self) -> Iterator[None]:
        # Neo4j makes its files readable by all, so their folder must not be.
        with machine.locked_folder(self.folder, "server.lock", "OVERLACE_HOME", mode=0o700):
            shutil.rmtree(self._scratch, ignore_errors=True)  # left by a killed import
            yield

    def _command(self, *arguments: str) -> list[str]:
        heap = f"-Xmx{machine.heap_megabytes()}m"
        return machine.command(self._java, [self.web_folder, self._library / "*"], heap, *arguments)

    def _run_admin_tool(self, home: Path, *arguments: str) -> None:
        done = subprocess.run(
            self._command("org.neo4j.cli.AdminTool", *arguments),
            cwd=home,
            env=machine.environment(home),
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="utf-8",
            errors="replace",
        )
        if done.returncode:
            cause = failure_cause(done.stdout + done.stderr)
            raise ServerError(f"Neo4j's admin tool failed: {cause}")

    def _launch(self, preferred: list[int], extra: Mapping[str, str] | None) -> psutil.Process:
        ports = machine.free_ports(preferred)
        pending = self._ports_file.with_suffix(".new")  # a full disk must not cut the old one short
        pending.write_text(json.dumps(ports))
        pending.replace(self._ports_file)
        settings = {
            **machine.neo4j_settings(*ports),
            **web.browser_settings(ports[1]),
            **(extra or {}),
        }
        main_class = "org.neo4j.server.CommunityEntryPoint"
        if self._calendar_release:
            main_class = "org.neo4j.server.Neo4jCommunity"
            settings["dbms.fleet_manager.enabled"] = "false"
            settings["server.fleet_discovery.enabled"] = "false"
        web.unpack(self.jars, self._library, self.web_folder)
        for name in ("conf", "import"):
            (self.folder / name).mkdir(exist_ok=True)
        lines = "".join(f"{key}={value}\n" for key, value in settings.items())
        (self.folder / "conf" / "neo4j.conf").write_text(lines, encoding="utf-8")
        if not (self.folder / "data" / "databases" / "system").exists():
            self._set_password()
        folders = [f"--home-dir={self.folder}", f"--config-dir={self.folder / 'conf'}"]
        with self.log_file.open("wb") as output:
            server = subprocess.Popen(
                self._command(main_class, *folders, "--console-mode"),
                cwd=self.folder,
                env=machine.environment(self.folder),
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
                # Either way of leaving the terminal's group keeps Ctrl-C from reaching it.
                start_new_session=True,
                creationflags=getattr(subprocess, "DETACHED_PROCESS", 0),
            )
        server.returncode = 0  # it is meant to outlive this object, so Python need not warn
        return psutil.Process(server.pid)

    def _set_password(self) -> None:
        self.password_file.touch(mode=0o600)
        if not self.password_file.read_text():
            self.password_file.write_text(secrets.token_hex(12))
        # Given as a file, the password stays out of the process list.
        self._run_admin_tool(
            self.folder, "dbms", "set-initial-password", f"@{self.password_file.name}"
        )

    def _log(self) -> str:
        return self.log_file.read_text(encoding="utf-8", errors="replace")

    def _wait_until_started(self, process: psutil.Process) -> bool:
        deadline = time.monotonic() + START_SECONDS
        with progress(f"Starting Neo4j {self.version}"):
            while " Started." not in self._log():
                if not is_alive(process):
                    return False
                if time.monotonic() > deadline:
                    raise ServerError(f"Neo4j is still starting. See {self.log_file}.")
                time.sleep(0.05)
        return True
