"""Which server is meant, and connecting to it. The local one starts only when it is needed."""

import os
from collections.abc import Sequence
from functools import cached_property, partial
from multiprocessing.pool import AsyncResult, ThreadPool
from typing import Any

import neo4j

from .analytics._util.progress import log
from .analytics.core.errors import InputError, ServerError
from .browser import OFFERS
from .server import LocalServer, web
from .store import indexes
from .store.connection import Connection, open_connection, open_driver
from .store.tables import Part
from .store.write.bulk_import import NotImportable, write_import_files

LOCAL_DATABASE = "neo4j"


class Endpoint:
    """The caller's driver, a server at an address, or the local server, which is `local`."""

    def __init__(
        self,
        target: str | neo4j.Driver | LocalServer | None,
        user: str | None,
        password: str | None,
        database: str | None,
    ) -> None:
        target = target or os.environ.get("NEO4J_URI") or LocalServer()
        self.local = target if isinstance(target, LocalServer) else None
        self._user, self._password = user, password
        self._drivers: list[neo4j.Driver] = []  # those that we opened, and so must close
        self._warming: AsyncResult[Any] | None = None
        if isinstance(target, LocalServer):
            if database and database.lower() != LOCAL_DATABASE:
                raise InputError(
                    f"The local server has only the database {LOCAL_DATABASE!r}. To use "
                    f"{database!r}, give the URI of the server that has it, or set NEO4J_URI."
                )
            return
        if isinstance(target, str):
            user = user or os.environ.get("NEO4J_USERNAME") or "neo4j"
            password = password or os.environ.get("NEO4J_PASSWORD")
            target = self._open(target, (user, password) if password else None)
        try:
            self.connection = open_connection(target, database or os.environ.get("NEO4J_DATABASE"))
        except ServerError:
            self.close()
            raise

    def _open(self, uri: str, auth: tuple[str, str] | None) -> neo4j.Driver:
        self._drivers.append(open_driver(uri, auth))
        return self._drivers[-1]

    @cached_property
    def connection(self) -> Connection:
        """The connection. For any server but the local one, `__init__` has already set it."""
        self._await_warming()
        return self._local_connection

    @cached_property
    def _local_connection(self) -> Connection:
        assert self.local
        address = self.local.start()
        auth = (self._user or "neo4j", self._password or address.password)
        return Connection(self._open(address.uri, auth), LOCAL_DATABASE)

    def graph(self, server: str | None) -> Connection:
        """The connection to the graph that a pull reads: this one, or that to another `server`."""
        if server is None:
            return self.connection
        # The usual variables may serve too, unless they are meant for the server that stores.
        prefixes = ["OVERLACE_SOURCE", "NEO4J"] if self.local else ["OVERLACE_SOURCE"]
        user, password, database = (
            next(filter(None, (os.environ.get(f"{prefix}_{name}") for prefix in prefixes)), None)
            for name in ("USERNAME", "PASSWORD", "DATABASE")
        )
        try:
            driver = self._open(server, (user or "neo4j", password) if password else None)
            return open_connection(driver, database)
        except ServerError as error:
            raise ServerError(str(error).replace("NEO4J_", "OVERLACE_SOURCE_")) from error

    @property
    def is_new(self) -> bool:
        """Whether this is a home that has no database yet, and so holds nothing."""
        return self.local is not None and not self.local.has_database

    def warm_up(self, start: bool) -> bool:
        """Have the local server downloaded, and started too, behind the caller's own work.

        Returns False if there is nothing to wait for.
        """
        if not self.local or "connection" in vars(self) or self.local.process():
            return False
        pool = ThreadPool(1)  # its thread is a daemon, so Ctrl-C does not wait for it
        self._warming = pool.apply_async(self._start if start else self.local.download)
        pool.close()
        return True

    def _start(self) -> None:
        indexes.prepare(self._local_connection)

    def _await_warming(self) -> None:
        warming, self._warming = self._warming, None
        if warming:
            warming.get()

    def import_offline(self, name: str, parts: Sequence[Part]) -> bool:
        """Make a new home's database out of these parts. Returns False if that cannot be done."""
        assert self.local
        self._await_warming()
        try:
            imported = self.local.import_offline(partial(write_import_files, name, parts))
        except NotImportable as error:
            log.debug("%s", error)
            return False
        if imported:
            indexes.prepare(self.connection)
        return imported

    def publish_guide(self, refresh: bool = False) -> None:
        """Have the local server's Browser guide show the questions that can now be answered."""
        if self.local:
            records = self.connection.rows(f"MATCH (n:OverlaceNetwork) RETURN {OFFERS}")
            web.publish_guide(self.local.web_folder, [record[0] for record in records], refresh)

    def close(self) -> None:
        while self._drivers:
            self._drivers.pop().close()
