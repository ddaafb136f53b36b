"""Ways to make a write go wrong."""

import itertools
import socket
import threading
from contextlib import contextmanager, suppress
from urllib.parse import urlsplit

from overlace.store.connection import Connection

COMMIT = b"\x00\x02\xb0\x12\x00\x00"  # the Bolt message


def before_commit(patch, action):
    """Call `action(n)` when this process's nth write transaction has done its work."""
    writing, numbers = Connection.writing, itertools.count()

    def interrupted(connection, work):
        number = next(numbers)

        def then_act(tx):
            outcome = work(tx)
            action(number)
            return outcome

        return writing(connection, then_act)

    patch.setattr(Connection, "writing", interrupted)


def end_locks(db):
    """End every lock's transaction, as a cut connection would."""
    with db.endpoint.connection.session() as session:
        session.run(
            "SHOW TRANSACTIONS YIELD transactionId AS id, metaData "
            "WHERE metaData.overlace_lock IS NOT NULL "
            "TERMINATE TRANSACTIONS id YIELD message RETURN message"
        ).consume()


@contextmanager
def losing_answers(uri):
    """A relay to the test server that cuts the line after every other commit, before its answer.

    Yields its address and the list of cuts made.
    """
    commits, cuts = itertools.count(), []

    def relay(client):
        server = socket.create_connection(("127.0.0.1", urlsplit(uri).port))
        for end in (client, server):  # or each small message waits for an acknowledgement
            end.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)
        cutting = threading.Event()

        def answers():
            with suppress(OSError):
                while (data := server.recv(65536)) and not cutting.is_set():
                    client.sendall(data)
                client.shutdown(socket.SHUT_RDWR)

        threading.Thread(target=answers, daemon=True).start()
        with client, server, suppress(OSError):
            while data := client.recv(65536):
                if data.endswith(COMMIT) and next(commits) % 2 == 0:
                    cutting.set()
                    cuts.append(data)
                server.sendall(data)
            server.shutdown(socket.SHUT_RDWR)

    def accept(listener):
        with suppress(OSError):
            while True:
                threading.Thread(target=relay, args=[listener.accept()[0]], daemon=True).start()

    with socket.create_server(("127.0.0.1", 0)) as listener:
        threading.Thread(target=accept, args=[listener], daemon=True).start()
        yield f"bolt://127.0.0.1:{listener.getsockname()[1]}", cuts
