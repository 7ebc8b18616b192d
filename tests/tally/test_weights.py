"""A feature without a weight counts for nothing, so a name that is changed on one side only would go unnoticed."""

import ast
import inspect
import re
from functools import cache
from pathlib import Path

import doctally
from doctally.features import planner_weights
from doctally.records import traits
from doctally.tally.planner import filter_features, lookup_features, ranking, set_features

FEATURE_MODULES = (traits, set_features, filter_features, lookup_features, ranking)
WEIGHED = {name for weights in planner_weights().values() for name in weights}


def nodes_in(sources, kind):
    return [node for source in sources for node in ast.walk(ast.parse(source)) if isinstance(node, kind)]


def texts(nodes):
    return {node.value for node in nodes if isinstance(node, ast.Constant) and isinstance(node.value, str)}


def without_weight(source):
    """Of the names that are written out, as the key of a dictionary or of an assignment to `features`."""
    keys = [key for node in nodes_in([source], ast.Dict) for key in node.keys]
    keys += [node.slice for node in nodes_in([source], ast.Subscript) if ast.unparse(node.value) == "features"]
    return {name for name in texts(keys) if name and WEIGHED.isdisjoint([name, f"look-up: {name}"])}


def without_feature(names):
    """Those that are neither written out, nor made by an f-string from what is."""
    package = Path(doctally.__file__).parent
    paths = [path for folder in ("records", "question", "tally/planner") for path in (package / folder).glob("*.py")]
    written = texts(nodes_in([path.read_text(encoding="utf-8") for path in paths], ast.Constant))
    patterns = [
        re.compile("".join(re.escape(p.value) if isinstance(p, ast.Constant) else "(.*)" for p in node.values))
        for node in nodes_in(map(inspect.getsource, FEATURE_MODULES), ast.JoinedStr)
    ]

    @cache
    def is_made(name):
        matches = filter(None, (pattern.fullmatch(name) for pattern in patterns))
        parts = (match.groups() for match in matches if name not in match.groups())
        return name in written or any(all(map(is_made, groups)) for groups in parts)

    return {name for name in names if not is_made(name)}


def test_every_feature_that_is_named_in_the_code_has_a_weight():
    functions = [one for module in FEATURE_MODULES for _, one in inspect.getmembers(module, inspect.isfunction)]
    ours = [one for one in functions if inspect.getmodule(one) in FEATURE_MODULES]
    assert {name for one in ours for name in without_weight(inspect.getsource(one))} == set()
    assert without_weight('features = {"alone": 1, "all alone": 1}') == {"all alone"}


def test_every_weight_is_of_a_feature_that_the_code_can_make():
    assert without_feature(WEIGHED) == set()
    assert without_feature(["head in title", "head in the attic"]) == {"head in the attic"}
