"""Draw docs/images/schema.png, in the colours that Browser gives each label.

python scripts/draw_schema.py
"""

from pathlib import Path

from overlace.browser import LOOKS
from overlace.figures.style import GREY, INK, new_figure, styled

PLACES = {
    "OverlaceAnalysis": (0, 7.6),
    "OverlaceNetwork": (4.2, 7.6),
    "OverlaceChange": (7, 7.6),
    "OverlaceArchive": (9, 7.6),
    "NetworkEntity": (4.2, 3),
    "your own node": (0, 6.3),
    "SharedThing": (0, 4.8),
    "Graphlet": (0, 3.3),
    "TimelineGroup": (0, 1.9),
    "DependenceCluster": (0, 0.1),
    "LevelGroup": (7.8, 6),
    "OverlappingCommunity": (8.8, 4.2),
    "AffiliationGroup": (8.8, 2.2),
    "FormalConcept": (8.8, 0.1),
}
ARROWS = [
    ("OverlaceAnalysis", "ANALYSIS_OF", "OverlaceNetwork"),
    ("NetworkEntity", "PULLED_FROM", "your own node"),
    ("NetworkEntity", "IN_AFFILIATION", "AffiliationGroup"),
    ("NetworkEntity", "AT_CONCEPT", "FormalConcept"),
    ("AffiliationGroup", "DEFINES", "FormalConcept"),
    ("NetworkEntity", "HAS_THING", "SharedThing"),
    ("NetworkEntity", "IN_LEVEL_GROUP", "LevelGroup"),
    ("OverlappingCommunity", "PART_OF, MAINLY_IN", "LevelGroup"),
    ("NetworkEntity", "IN_GRAPHLET", "Graphlet"),
    ("NetworkEntity", "IN_CLUSTER", "DependenceCluster"),
    ("NetworkEntity", "IN_COMMUNITY,\nMAIN_COMMUNITY", "OverlappingCommunity"),
    ("NetworkEntity", "IN_TIMELINE_GROUP", "TimelineGroup"),
]
# A relationship between nodes of one label, and whether its loop is above (1) or below (-1).
LOOPS = [
    ("NetworkEntity", "LINKED", 1),
    ("NetworkEntity", "DEPENDENCE", -1),
    ("FormalConcept", "SUBCONCEPT_OF, DOMINATES", -1),
    ("DependenceCluster", "SUBCLUSTER_OF", -1),
    ("TimelineGroup", "BECAME", -1),
    ("LevelGroup", "PART_OF", 1),
]


def main():
    colours = {label: (look.colour, look.text_colour) for label, look in LOOKS.items()}
    arrow = {"arrowstyle": "-|>", "color": GREY}
    caption = {"ha": "center", "va": "center", "size": 8, "backgroundcolor": "white"}
    with styled():
        figure = new_figure(8.4, 6.2)
        axes = figure.add_subplot(xlim=(-1.3, 10.3), ylim=(-0.9, 8))
        axes.set_axis_off()
        boxes = {}
        for label, place in PLACES.items():
            fill, ink = colours.get(label, ("white", INK))
            box = {"boxstyle": "round,pad=0.6", "fc": fill, "ec": GREY}
            text = axes.text(*place, label, color=ink, ha="center", va="center", bbox=box)
            boxes[label] = text.get_bbox_patch()
        for start, name, end in ARROWS:
            ends = {"patchA": boxes[start], "patchB": boxes[end]}
            axes.annotate("", PLACES[end], PLACES[start], arrowprops=arrow | ends)
            middle = [(a + b) / 2 for a, b in zip(PLACES[start], PLACES[end], strict=True)]
            axes.text(*middle, name, zorder=4, **caption)
        for label, name, side in LOOPS:
            x, y = PLACES[label]
            bend = {"connectionstyle": f"arc3,rad={-1.3 * side}"}
            edge = y + 0.24 * side
            axes.annotate("", (x + 0.25, edge), (x - 0.25, edge), arrowprops=arrow | bend)
            axes.text(x, y + 0.78 * side, name, **caption)
        figure.savefig(Path(__file__).parent.parent / "docs" / "images" / "schema.png")


if __name__ == "__main__":
    main()
