"""`overlace draw` on what is stored."""

from tests.pictures import svg_texts
from tests.servers import cypher
from tests.support import two_mode

PAPER = {"A": [1, 2, 3], "B": [2, 3, 4], "C": [3, 5]}  # Cloteaux's Figure 1


def test_draw_reaches_what_is_stored(db, cli, karate, tmp_path):
    def drawn(name, *options):
        cli("draw", name, "-o", tmp_path / "picture.svg", *options)
        return " ".join(svg_texts((tmp_path / "picture.svg").read_bytes()))

    db.save(karate, "karate")
    db.save(two_mode(PAPER), "paper")
    assert "Network" in drawn("karate")
    assert "Hierarchy" in drawn("paper", "--view", "hierarchy")
    refusal = cli("draw", "karate", "-o", tmp_path / "a.svg", "--view", "lattice", status=1)
    assert "overlace analyze karate" in refusal.stderr
    words = {"affiliations": "bridges", "clusters": "clusters", "graphlets": "Accuracy"}
    for kind, word in {**words, "profile": "Eigenvalues", "communities": "disc"}.items():
        db.analyze("karate", kind=kind)
        assert word in drawn("karate", "--view", kind)
    assert "Each disc is one" in drawn("karate")
    top = db.result("karate", "lattice").ids[0]
    cypher(db, "MATCH (c:FormalConcept {id: $id}) SET c.name = 'Everyone'", id=top)
    assert "“Everyone”" in drawn("karate", "--view", "lattice", "--limit", 100)
