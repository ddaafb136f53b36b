"""Every example in the README and the docs runs, and every link among them leads somewhere."""

import doctest
import re
import shlex
import shutil

import pytest

from tests.servers import cypher
from tests.support import BUNDLED, ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
BLOCK = re.compile(r"^```(python|sh|cypher|output)\n(.*?)^```$", re.MULTILINE | re.DOTALL)
LOOSELY = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_examples_run(page, db, cli, tmp_path, monkeypatch, capsys):
    """An `output` block is what the example before it prints. `...` stands for any text."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("webbrowser.open", lambda url: True)
    # The README runs in a clone's folder; the manual, beside the sample files.
    samples = tmp_path / BUNDLED.relative_to(ROOT) if page.parent == ROOT else tmp_path
    samples.mkdir(parents=True, exist_ok=True)
    for path in BUNDLED.glob("*.gml"):
        shutil.copy(path, samples)
    names, printed = {}, ""
    for language, code in BLOCK.findall(page.read_text(encoding="utf-8")):
        if language == "output":
            assert doctest.OutputChecker().check_output(code, printed, LOOSELY), printed
        elif language == "python":
            capsys.readouterr()
            exec(compile(code, page.name, "exec"), names)
            printed = capsys.readouterr().out
        elif language == "cypher":
            rows = cypher(db, code)
            assert rows or "RETURN" not in code, f"no rows from {code}"
        else:
            lines = code.replace("\\\n", " ").splitlines()
            commands = [shlex.split(line.removeprefix("uv run "), comments=True) for line in lines]
            printed = "".join(cli(*c[1:]).stdout for c in commands if c[:1] == ["overlace"])


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"^#+ (.+)$", target.read_text("utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in headings]
