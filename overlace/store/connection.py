"""The one way that Cypher reaches the server, and what its failures mean to a user."""

from __future__ import annotations

import logging
import re
import socket
import ssl
from asyncio import CancelledError
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from itertools import chain
from typing import Any, TypeVar
from urllib.parse import urlsplit

import neo4j
from neo4j import exceptions

from .. import __version__
from ..analytics.core.errors import InputError, LimitError, OverlaceError, ServerError

Outcome = TypeVar("Outcome")
Transaction = neo4j.ManagedTransaction | neo4j.Transaction
OLDEST_VERSION = (5, 26)
COMMIT_RETRIES = 10  # of one transaction, when the answer to its commit is lost

# Our message for each of Neo4j's status codes, by the code's last word. {} is Neo4j's own message.
MESSAGES = {
    "Unauthorized": "Neo4j refused the user name or password. "
    "Check NEO4J_USERNAME and NEO4J_PASSWORD.",
    "CredentialsExpired": "The password is right, but Neo4j wants it changed before it is used. "
    "Log in with Neo4j Browser or cypher-shell and choose a new one.",
    "Forbidden": "This Neo4j user lacks a right that is needed: {}",
    "DatabaseNotFound": "The server has no such database. Check NEO4J_DATABASE, or leave it out "
    "to use your home database. {}",
    "TransactionTimedOut": "The query ran for longer than the server's administrator allows "
    "(db.transaction.timeout). Make it narrower, or ask for a higher limit.",
    "TransactionHookFailed": "Neo4j refused to commit the write. On Aura, the instance has reached "
    "its limit of nodes or relationships; elsewhere, a trigger objects. {}",
}

# The driver warns of each deadlock that it recovers from, and of errors that it also raises.
logging.getLogger("neo4j").addHandler(logging.NullHandler())


def quote(name: str) -> str:
    """A label, type or key as Cypher text. Values never come here: they travel as parameters."""
    # Cypher reads \u0060 as a backtick before it reads anything else, so backslashes go that way.
    return "`" + name.replace("\\", "\\u005C").replace("`", "``") + "`"


def joined(records: Iterable[neo4j.Record | Sequence[Any]], width: int) -> list[list[Any]]:
    """Whole columns from records that each hold a stretch of every column."""
    stretches = list(records)
    return [list(chain.from_iterable(row[i] for row in stretches)) for i in range(width)]


@dataclass(frozen=True)
class Connection:
    """Transactions on one database. Each sees all that the ones before it saw or wrote."""

    driver: neo4j.Driver
    database: str
    timeout: float | None = 0  # to the driver, 0 means no limit and None the server's own
    reads_from_leader: bool = False

    def for_users_query(self) -> Connection:
        """This connection under the administrator's timeout, which our own statements lift."""
        return replace(self, timeout=None, reads_from_leader=False)

    def on_leader(self) -> Connection:
        """This connection, reading from a cluster's leader, since the other members may lag.

        The leader does not refuse a write in such a read, so it is for our own statements only.
        """
        return replace(self, reads_from_leader=True)

    def session(self, access: str = neo4j.WRITE_ACCESS) -> neo4j.Session:
        # Bookmarks make a transaction wait for a commit that the last one saw only in part.
        return self.driver.session(
            database=self.database,
            default_access_mode=access,
            bookmark_manager=self.driver.execute_query_bookmark_manager,
            notifications_min_severity="OFF",
        )

    def reading(self, work: Callable[[Transaction], Outcome]) -> Outcome:
        """Do `work` in a transaction that cannot write."""
        if self.reads_from_leader:
            return self._transact(neo4j.Session.execute_write, work)
        return self._transact(neo4j.Session.execute_read, work)

    def writing(self, work: Callable[[Transaction], Outcome]) -> Outcome:
        """Do `work` in a transaction. It may be repeated, even after it has been committed."""
        return self._transact(neo4j.Session.execute_write, work)

    def rows(self, query: str, parameters: Mapping[str, Any] | None = None) -> list[neo4j.Record]:
        """The records of a read query."""
        return self.reading(lambda tx: list(tx.run(query, dict(parameters or {}))))

    def _transact(self, execute: Any, work: Callable[[Transaction], Outcome]) -> Outcome:
        @neo4j.unit_of_work(timeout=self.timeout)
        def attempt(tx: Transaction) -> Outcome:
            try:
                return work(tx)
            except exceptions.TransientError as error:
                if "OutOfMemory" in (error.code or ""):  # the driver would retry it in vain
                    raise _translate(error) from error
                raise

        with explained(), _interruptible(self.session()) as session:
            for _ in range(COMMIT_RETRIES):
                # The driver retries other passing failures itself, but leaves this one to us.
                with suppress(exceptions.IncompleteCommit):
                    return execute(session, attempt)
            return execute(session, attempt)


@contextmanager
def _interruptible(session: neo4j.Session) -> Iterator[neo4j.Session]:
    """Close a session after use. After Ctrl-C, cut its socket, which also ends its query.

    An orderly close would wait for the query, and then resume reading in the middle of a message.
    """
    try:
        yield session
    except KeyboardInterrupt:
        session.__exit__(CancelledError, None, None)  # the driver cuts a cancelled session's socket
        raise
    finally:
        session.close()


def open_driver(uri: str, auth: tuple[str, str] | None) -> neo4j.Driver:
    """A driver that has connected and logged in."""
    if "@" in uri:  # the driver would refuse it too, with the password in its message
        raise InputError(
            "Give the user and password in NEO4J_USERNAME and NEO4J_PASSWORD, not the URI."
        )
    try:
        driver = neo4j.GraphDatabase.driver(
            uri,
            auth=auth,
            user_agent=f"overlace/{__version__}",
            telemetry_disabled=True,
            connection_timeout=10,
            initial_retry_delay=0.1,
            retry_delay_multiplier=1.3,
        )
    except (exceptions.ConfigurationError, ValueError):
        raise InputError(f"{uri!r} is not a Neo4j address such as bolt://localhost:7687.") from None
    try:
        driver.verify_connectivity()
    except (exceptions.GqlError, ValueError) as error:
        driver.close()
        if isinstance(error, exceptions.Neo4jError):
            raise _translate(error) from None
        raise ServerError(f"Cannot reach Neo4j at {uri}. {_diagnose(uri, error)}") from error
    return driver


def open_connection(driver: neo4j.Driver, database: str | None) -> Connection:
    """A connection to `database`, or to the user's home database. An old server is refused."""
    named: dict[str, Any] = {"database": database} if database else {}
    with explained(), driver.session(default_access_mode=neo4j.READ_ACCESS, **named) as session:
        summary = session.run(neo4j.Query("RETURN 1", timeout=0)).consume()
    version = summary.server.agent.partition("/")[2]  # as in Neo4j/5.27-aura
    if tuple(map(int, re.findall(r"\d+", version)[:2])) < OLDEST_VERSION:
        raise ServerError(
            f"The server is Neo4j {version}, and Overlace needs Neo4j "
            f"{'.'.join(map(str, OLDEST_VERSION))} or later. Nothing was written."
        )
    return Connection(driver, database or str(summary.database))


def _diagnose(uri: str, error: Exception) -> str:
    """Why a server cannot be reached. The driver's routing hides the cause, so this tries again."""
    address = urlsplit(uri)
    scheme, _, security = address.scheme.partition("+")
    host = address.hostname or "localhost"
    try:
        plain = socket.create_connection((host, address.port or 7687), timeout=5)
    except socket.gaierror:
        return f"The host name {host} is unknown."
    except (OSError, ValueError):
        return "Is it running there?"
    try:
        with plain, ssl.create_default_context().wrap_socket(plain, server_hostname=host):
            offers_tls = True
    except ssl.SSLCertVerificationError as untrusted:
        offers_tls = True
        if security == "s":
            return (
                f"Its TLS certificate is not trusted: {untrusted.verify_message.rstrip('.')}. "
                f"Name its issuer's in SSL_CERT_FILE, or skip the check with {scheme}+ssc://."
            )
    except OSError:
        offers_tls = False
    if security and not offers_tls:
        return f"It does not offer TLS. To connect without encryption, use {scheme}://."
    if offers_tls and not security:
        return f"It expects TLS: use {scheme}+s://."
    return str(error).splitlines()[0]


@contextmanager
def explained() -> Iterator[None]:
    """Turn the driver's errors into ours."""
    try:
        yield
    except exceptions.GqlError as error:
        raise _translate(error) from error


def _translate(error: Exception) -> OverlaceError:
    if not isinstance(error, exceptions.Neo4jError):
        return ServerError(f"The connection to Neo4j failed: {str(error).splitlines()[0]}")
    code, message = error.code or "", (error.message or "").partition("\n")[0]
    if template := MESSAGES.get(code.rpartition(".")[2].removesuffix("ClientConfiguration")):
        return ServerError(template.format(message))
    if "OutOfMemory" in code:
        return LimitError(
            "Neo4j ran out of memory for one transaction. Give it a larger heap "
            "(for the local server, set OVERLACE_MEMORY_MB and restart it)."
        )
    if code.endswith("AccessMode"):
        return InputError("This query writes, and Overlace runs read queries only; see db.driver.")
    if code.startswith(("Neo.ClientError.Statement", "Neo.ClientError.Procedure")):
        return InputError(f"Neo4j refused the query: {message}")
    if code.startswith("Neo.DatabaseError.Transaction"):
        return ServerError(
            f"Neo4j cannot write; if its disk is full, make room and restart it. {message}"
        )
    return ServerError(f"Neo4j failed: {message} ({code})")
