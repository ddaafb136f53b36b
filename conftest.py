"""Fixtures for the tests, the docs' examples and the docstrings."""

import json
import os
import shutil
import signal

import pytest
from typer.testing import CliRunner

import overlace as ol
from overlace.cli.app import app
from overlace.store.write.transaction import Writer
from tests.servers import throwaway, wipe
from tests.support import BUNDLED

# These go first, so that the two workers end together, on the short files.
LONGEST = ("test_server.py", "test_nights.py", "test_browser.py", "test_report.py", "test_cli.py")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """The slow tier is tests/slow, and every test of a write in steps."""
    for item in items:
        if item.path.parent.name == "slow" or "in_steps" in getattr(item, "fixturenames", ()):
            item.add_marker(pytest.mark.slow)
    items.sort(key=lambda item: item.path.name not in LONGEST)


@pytest.fixture(scope="session", autouse=True)
def _away_from_the_users_database(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        for name in [name for name in os.environ if name.startswith("NEO4J_")]:
            patch.delenv(name)
        patch.setenv("OVERLACE_HOME", str(tmp_path_factory.mktemp("home")))
        patch.setenv("OVERLACE_MEMORY_MB", "2500")
        # Test servers are short-lived, and Java's optimising compiler costs more than it saves.
        patch.setenv("JAVA_TOOL_OPTIONS", "-XX:TieredStopAtLevel=1")
        home = ol.LocalServer()
        yield
        home.stop()


@pytest.fixture(scope="session", autouse=True)
def _hearing_ctrl_c():
    """A run that a shell starts in the background would ignore the signal that some tests send."""
    signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(autouse=True)
def _docstring_examples(request):
    """An example runs in a folder with the bundled networks, and may connect to a database."""
    if isinstance(request.node, pytest.DoctestItem):
        folder = request.getfixturevalue("tmp_path")
        shutil.copytree(BUNDLED, folder, dirs_exist_ok=True)
        request.getfixturevalue("monkeypatch").chdir(folder)
        request.node.dtest.globs.setdefault("ol", ol)
        if "connect()" in request.node.dtest.docstring:
            request.getfixturevalue("db")


@pytest.fixture(scope="session")
def server(tmp_path_factory):
    with throwaway(tmp_path_factory.mktemp("server")) as started:
        yield started


@pytest.fixture(scope="module")
def module_db(server):
    """An empty database for a whole module, which `ol.connect()` and commands also reach."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("NEO4J_URI", server.uri)
        patch.setenv("NEO4J_PASSWORD", server.password)
        with ol.connect() as db:
            wipe(db)
            yield db


@pytest.fixture
def db(module_db):
    """The same, emptied for one test."""
    wipe(module_db)
    return module_db


@pytest.fixture
def in_steps(monkeypatch):
    """Makes small writes go the way of large ones with nothing in common with what is stored."""
    compare = Writer._compare
    monkeypatch.setattr(Writer, "_compare", lambda *arguments: (compare(*arguments)[0], None))
    monkeypatch.setattr("overlace.store.write.batches.BATCH_ROWS", 40)
    monkeypatch.setattr("overlace.store.write.batches.WORTH_ORDERING", 0)


@pytest.fixture(params=["in one commit", pytest.param("in steps", marks=pytest.mark.slow)])
def either_way(request):
    if request.param == "in steps":
        request.getfixturevalue("in_steps")


@pytest.fixture(scope="session")
def netscience():
    return ol.read(BUNDLED / "netscience.gml").largest_component()


@pytest.fixture(scope="session")
def karate():
    return ol.read(BUNDLED / "karate.gml")


@pytest.fixture(scope="session")
def cli():
    """Runs a command in this process and checks its exit status. --json is parsed."""

    def run(*arguments, status=0, input=None):
        words = list(map(str, arguments))
        result = CliRunner().invoke(app, words, input=input, catch_exceptions=False)
        assert result.exit_code == status, result.output
        return json.loads(result.stdout) if "--json" in words and not status else result

    return run
