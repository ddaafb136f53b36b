"""The profile. Its summary is stored on the analysis node, and its curves are packed there too."""

import base64
import io
from typing import Any

import numpy as np
import pandas as pd

from ..analytics._util.arrays import Rows, offsets_of
from ..analytics.core.errors import StoreError
from ..analytics.core.two_mode import AnyNetwork
from ..analytics.profile import Profile, profile
from ..store.encode import shape_of
from ..store.read import Reader
from ..store.tables import Part
from .record import Kind, Results, options_of
from .sections import Section, Table

PARAMETERS = ("samples", "min_size", "sources", "seed", "min_groups", "trim")
SHOWN = (
    *("entities", "links", "mean_degree", "max_degree", "power_law_alpha", "power_law_xmin"),
    *("top_eigenvalue", "triangles", "transitivity", "mean_clustering", "assortativity"),
    *("components", "giant_share", "diameter", "effective_diameter", "mean_distance"),
    *("best_community_size", "densification"),
)
MEANING = (
    "The profile measures the shape of the whole network; in a power law, a few entities have far "
    "more links than all the rest. A figure is more than chance if shuffled copies of the network "
    "seldom reach it, and p is how seldom."
)
MODEL_TERMS = {
    "model": "A way of making random networks that resemble this one.",
    "mean": "The mean over the model's samples; sd is their spread, and low and high their range.",
    "p": "The chance that the model gives a value as far out as the observed one.",
    "verdict": "Whether the observed value is higher or lower than the model's, or within them.",
}


def _encode(result: Profile) -> Part:
    parameters = {name: getattr(result, name) for name in PARAMETERS}
    summary = result.to_dict()
    if result.against:
        parameters["against"] = list(result.against)
        model = result.against[0]
        means = result.comparison().query("model == @model").dropna(subset="mean")
        summary |= dict(zip(f"{model}_" + means["measure"], means["mean"].tolist(), strict=True))
    arrays = {
        f"{name}.{key}": np.array(column, str if key == "model" else None)
        for name, curve in result.curves.items()
        for key, column in curve.items()
    }
    # The gaps between members compress far better than their positions.
    arrays["member_gaps"] = np.diff(result.community_members.items, prepend=np.int32(0))
    details = {"summary": result.to_dict(), "shape": shape_of(result.network)}
    return Part(KIND.name, (), (), summary, parameters, {**details, "arrays": _pack(arrays)})


def _pack(arrays: dict[str, Any]) -> str:
    np.savez_compressed(buffer := io.BytesIO(), allow_pickle=False, **arrays)
    return base64.b64encode(buffer.getvalue()).decode()


def _restore(reader: Reader, network: AnyNetwork) -> Profile:
    parameters, details = reader.part.parameters, reader.part.details
    if details["shape"] != shape_of(network):
        name = reader.stored.name
        raise StoreError(f"{name!r} was changed after its profile. Run: overlace profile {name}")
    arrays = dict(np.load(io.BytesIO(base64.b64decode(details["arrays"]))))
    members = np.cumsum(arrays.pop("member_gaps"), dtype=np.int32)
    columns: dict[str, dict[str, Any]] = {}
    for path, values in arrays.items():
        curve, key = path.split(".")
        columns.setdefault(curve, {})[key] = values
    return Profile(
        network=network,
        summary=details["summary"],
        curves={name: pd.DataFrame(curve) for name, curve in columns.items()},
        community_members=Rows(offsets_of(columns["communities"]["size"]), members),
        against=tuple(parameters.get("against", ())),
        **{name: parameters[name] for name in PARAMETERS if name in parameters},
    )


def _sections(results: Results) -> list[Section]:
    found = results[KIND.name]
    summary, said, measures = found.summary, found.findings(), found.to_frame()
    shown = measures
    if "transitivity" in summary:  # a two-mode network has no links to measure, and few measures
        about = "" if summary["distances_exact"] else "about "
        said += [
            f"Two links that meet are part of a triangle in {summary['transitivity']:.0%} of "
            "cases.",
            f"In the largest component, two entities are {about}{summary['mean_distance']:.1f} "
            "links apart on average.",
            summary["power_law_verdict"],
        ]
        shown = measures.set_index("measure").loc[list(SHOWN)].dropna().reset_index()
    tables = [Table("Measures", _in_words(measures.dropna(subset="value")))]
    highlights = [Table("Measures", shown)]
    data = {"profile": found.to_dict(), "notes": found.notes()}
    if found.against:
        data["comparison"] = comparison = found.comparison()
        tables.append(Table("Beside chance", _in_words(comparison), MODEL_TERMS))
        title = f"Beside {found.samples} samples of each model"
        highlights.append(Table(title, comparison.drop(columns="sd")))
    pictures = [(found, "profile")]
    return [Section("Profile", said, MEANING, pictures, tables, highlights=highlights, data=data)]


def _in_words(table: pd.DataFrame) -> pd.DataFrame:
    return table.assign(measure=table["measure"].str.replace("_", " "))


KIND = Kind(
    name="profile",
    command="profile",
    compute=profile,
    options=options_of(profile),
    encode=_encode,
    restore=_restore,
    sections=_sections,
    queries=["profiles"],
    views={Profile: {"profile": "charts:draw_profile"}},
    stored_options=lambda part: {"trim": False, **part.parameters},  # format 1 did not trim
    takes_two_mode=True,
)
