"""The planner for tables and the reader count a feature without a weight for nothing, and would not say so."""

import ast
import re
from functools import cache
from pathlib import Path

import pytest

import doctally
from doctally.features import planner_weights
from doctally.lookup.reader import fitted

PACKAGE = Path(doctally.__file__).parent
# The files that make the features, those whose words go into their names, and the weights.
RANKERS = {
    "tables": (
        "tally/tables/*.py",
        ["question/*.py", "text/values.py"],
        set().union(*planner_weights("tables").values()),
    ),
    "reader": ("lookup/evidence.py", ["lookup/query.py", "question/parsing.py"], set(fitted())),
}
HOLDS_FEATURES = re.compile(r"(?:\w+\.)?(?:features|traits|shared)")
# What a name may take from the question itself, or from a header.
FREE = re.compile(r"\w*word|\w*term|[ab]|question\.opening|.*\.(?:words|terms)\[.*|(?:len|min)\(.*|kept")


def nodes_in(trees, kind):
    return [node for tree in trees for node in ast.walk(tree) if isinstance(node, kind)]


def trees_of(*patterns):
    return [ast.parse(path.read_text(encoding="utf-8")) for pattern in patterns for path in PACKAGE.glob(pattern)]


def texts(nodes):
    return {node.value for node in nodes if isinstance(node, ast.Constant) and isinstance(node.value, str)}


def without_weight(trees, weighed):
    """Of the names that are written out. A trait has a weight in some role: "order: is of money"."""
    values = [one.value for one in nodes_in(trees, ast.Assign) if HOLDS_FEATURES.fullmatch(ast.unparse(one.targets[0]))]
    values += [one.value for one in nodes_in(trees, ast.AugAssign) if HOLDS_FEATURES.fullmatch(ast.unparse(one.target))]
    makers = [one for one in nodes_in(trees, ast.FunctionDef) if one.returns and ast.unparse(one.returns) == "Features"]
    keys = [key for node in nodes_in([*values, *makers], ast.Dict) for key in node.keys]
    keys += [one.slice for one in nodes_in(trees, ast.Subscript) if HOLDS_FEATURES.fullmatch(ast.unparse(one.value))]
    return texts(keys) - {""} - weighed - {name.partition(": ")[2] for name in weighed}


def without_feature(trees, others, weighed):
    """Those that are neither written out, nor made by an f-string from what is."""

    def pattern_of(part):
        if isinstance(part, ast.Constant):
            return re.escape(part.value)
        return r"(?:[^ ]*|how \w+|\w+ of)" if FREE.fullmatch(ast.unparse(part.value)) else "(.*)"

    written = texts(nodes_in([*trees, *others], ast.Constant)) | {"", "none"}
    patterns = [re.compile("".join(map(pattern_of, node.values))) for node in nodes_in(trees, ast.JoinedStr)]

    @cache
    def is_made(name):
        name = re.sub("(?:, in the noun)?(?:, as a condition)?$", "", name) if "leaves out" in name else name
        matches = filter(None, (pattern.fullmatch(name) for pattern in patterns))
        return name in written or any(name not in one.groups() and all(map(is_made, one.groups())) for one in matches)

    return {name for name in weighed if not is_made(name)}


@pytest.mark.parametrize("ranker", RANKERS)
def test_the_features_and_the_weights_agree(ranker):
    own, others, weighed = RANKERS[ranker]
    assert without_weight(trees_of(own), weighed) == set()
    assert without_feature(trees_of(own), trees_of(*others), weighed | {"is in the attic"}) == {"is in the attic"}
    assert without_weight([ast.parse('features = {"is in the attic": 1}')], weighed) == {"is in the attic"}
