"""The script that users copy, run as a script against a real server."""

import runpy

from tests.servers import count
from tests.support import ROOT


def run(monkeypatch, capsys, name, *arguments):
    """The words of each line that a script prints."""
    monkeypatch.setattr("sys.argv", [name, *map(str, arguments)])
    runpy.run_path(str(ROOT / "loaders" / "examples" / name), run_name="__main__")
    return [line.split() for line in capsys.readouterr().out.splitlines()]


def test_py2neo_twice(db, monkeypatch, capsys):
    for _ in range(2):
        assert run(monkeypatch, capsys, "with_py2neo.py")[1] == ["0", "Cy", "2"]
        assert count(db, "(:ExamplePerson)<-[:PULLED_FROM]-()") == 5
