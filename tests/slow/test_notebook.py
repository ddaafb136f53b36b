"""The tutorial's notebook runs, shows its pictures, and says what the tutorial's page says."""

import nbformat
from nbclient import NotebookClient

from scripts.make_tutorial import DOCS, notebook_of


def saved():
    return nbformat.read(DOCS / "tutorial.ipynb", as_version=4)


def test_the_notebook_is_made_from_the_page():
    assert saved() == notebook_of((DOCS / "tutorial.md").read_text(encoding="utf-8"))


def test_the_notebook_runs_and_shows_each_picture_once(db, tmp_path):
    notebook = NotebookClient(saved(), resources={"metadata": {"path": tmp_path}}).execute()
    cells = [cell for cell in notebook.cells if cell.cell_type == "code"]
    pictures = [sum("image/png" in out.get("data", {}) for out in cell.outputs) for cell in cells]
    assert pictures == [int(".plot(" in cell.source) for cell in cells]
    assert sum(pictures) == 2
    assert (tmp_path / "netscience.html").is_file()
