"""The shape of the source: no circle of imports, and `help()` that is enough."""

import inspect
import re
from functools import cached_property
from types import ModuleType

import grimp
import networkx as nx
import pytest
from numpydoc.docscrape import NumpyDocString

import overlace as ol


def test_no_files_import_each_other():
    """Imports inside functions count, and so do those for type checking."""
    found = grimp.build_graph("overlace", cache_dir=None)
    imports = nx.DiGraph({m: found.find_modules_directly_imported_by(m) for m in found.modules})
    circles = [part for part in nx.strongly_connected_components(imports) if len(part) > 1]
    assert [nx.find_cycle(imports.subgraph(part)) for part in circles] == []


def public_objects(module=ol, prefix="ol"):
    """Every public function, class, method and property, under the name that users know."""
    for name in module.__all__:
        found = getattr(module, name)
        if isinstance(found, ModuleType):
            yield from public_objects(found, f"{prefix}.{name}")
        elif callable(found):
            yield f"{prefix}.{name}", found
        for key in dir(found) if inspect.isclass(found) else ():
            member = inspect.getattr_static(found, key)
            inner = (getattr(member, slot, None) for slot in ("__func__", "fget", "func"))
            function = next(filter(None, inner), member)
            ours = str(getattr(function, "__module__", "")).startswith("overlace")
            if not key.startswith("_") and inspect.isfunction(function) and ours:
                is_property = isinstance(member, property | cached_property)
                yield f"{prefix}.{name}.{key}", property(function) if is_property else function


def gaps_in(thing):
    """What `help(thing)` lacks."""
    text = inspect.getdoc(thing)
    if not text:
        return ["a docstring"]
    if inspect.isclass(thing) and issubclass(thing, Exception):
        return []
    function = thing.fget if isinstance(thing, property) else thing
    signature, doc, gaps = inspect.signature(function), NumpyDocString(text), []
    returned = "None" if inspect.isclass(thing) else str(signature.return_annotation)
    if signature.return_annotation is signature.empty and not inspect.isclass(thing):
        gaps.append("a return type")
    if re.fullmatch(r"(typing\.)?Any", returned):
        gaps.append("a return type other than Any")
    if isinstance(thing, property):
        return gaps
    sections = ["Parameters", "Other Parameters", "Attributes"]
    described = {
        name.strip(" *\\") for key in sections for item in doc[key] for name in item.name.split(",")
    }
    described |= set(re.findall(r"`(\w+)`", text))  # a small function names them in its prose
    # Users get a result from a function, so only what they read of it needs describing.
    built_by_users = not inspect.isclass(thing) or doc["Parameters"] or not doc["Attributes"]
    for name in signature.parameters if built_by_users else ():
        if name not in {*described, "self", "cls"} and not name.startswith("_"):
            gaps.append(f"the parameter {name}")
    # A method, or a function without a list of parameters, says in its prose what it returns.
    is_method = "." in function.__qualname__
    must_list_result = doc["Parameters"] and not is_method and returned != "None"
    if must_list_result and not (doc["Returns"] or doc["Yields"]):
        gaps.append("Returns")
    return gaps


@pytest.mark.parametrize("name", ol.__all__)
def test_help_is_enough(name):
    gaps = {path: gaps_in(thing) for path, thing in public_objects() if path.split(".")[1] == name}
    assert {path: missing for path, missing in gaps.items() if missing} == {}
