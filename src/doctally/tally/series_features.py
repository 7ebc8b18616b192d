"""What speaks for or against a series as a whole, whatever filter it gets."""

import math
import re
from collections.abc import Sequence
from statistics import fmean, mean, pstdev

from doctally.dates import find_dates
from doctally.tally.members import Series, Tree
from doctally.tally.question import TallyQuestion
from doctally.tally.terms import GENERAL_NOUNS, line_of, near, terms

Features = dict[str, float]
# What people call a series by its looks, whatever it is about.
NOUNS_OF_SHAPE = {
    shape: set(terms(nouns))
    for shape, nouns in {
        "headings": "section heading chapter part slide clause title",
        "items": "item point bullet step entry paragraph clause list line",
        "rows": "row entry line item record table",
        "column": "column table",
        "headers": "column heading header table",
        "groups": "group category section table",
        "references": "reference citation bibliography source cite work entry paper article",
        "fields": "field entry",
    }.items()
}
SHAPE_NOUNS = set().union(*NOUNS_OF_SHAPE.values())


_STOCK_SECTION = re.compile(
    r"(?i)introduction|overview|background|(?:executive )?summary|conclusions?|next steps|references|abstract|contacts?"
)


def _looks(series: Series) -> Features:
    """What holds of a series whatever is asked."""
    members, size = series.members, len(series.members)
    tree = members[0].tree
    markers = [tree.blocks[member.block].marker for member in members]
    covered = sum(len(line) for member in members if not member.quote for line in tree.lines[member.block : member.end])
    lengths = [len(member.name.split()) for member in members]
    return {
        f"shape {series.shape}": 1,
        "size": math.log(size),
        "alone": size == 1,
        "in several places": bool(series.parts),
        "in many places": math.log(len(series.parts) or 1),
        "coverage": min(covered / tree.length, 1),
        "numbered": sum(bool(re.search(r"\w", marker)) for marker in markers) / size,
        "has fields": min(len(series.labels), 3)
        / 3
        * (series.shape in ("headings", "numbered", "records", "labelled", "items")),
        "long names": sum(length > 12 for length in lengths) / size,
        "repeated names": 1 - len({member.key for member in members}) / size,
        "uneven fields": len({bool(member.fields) for member in members}) > 1,
        "uneven depth": len({len(tree.titles_over(part.members[0].block)) for part in series.parts}) > 1,
        "uneven names": min(pstdev(lengths) / (mean(lengths) or 1), 1.5),
        "parts of one title": len({part.introduction or part.title for part in series.parts}) == 1,
        "values of unlike fields": series.shape == "values" and not series.label,
        "stock section names": fmean(bool(_STOCK_SECTION.fullmatch(member.name)) for member in members),
        "read from a picture": fmean(tree.blocks[member.block].pictured for member in members),
        "has an introduction": series.introduction.endswith(":"),
        "names are dates or figures": fmean(
            member.name[:1].isdigit() or any(find_dates(member.name[:14])) for member in members[:20]
        ),
        "under the document's title": set(series.lines["title"].split()) == tree.subject,
        "holds sections": fmean(
            any(
                tree.blocks[c].kind in ("heading", "table") or tree.blocks[c].marker
                for c in tree.children.get(m.block, ())
            )
            for m in members
        ),
        "holds records": fmean(
            sum(tree.blocks[c].kind == "heading" for c in tree.children.get(m.block, ())) > 1 for m in members
        ),
        "fields of one record": series.shape in ("fields", "values", "items")
        and any(len(whole.members) > 1.5 * len({m.key for m in whole.members}) for whole in [series, *series.wholes]),
        "depth": min(len(series.above) + bool(series.title), 5) / 5,
    }


def series_features(series: Series, question: TallyQuestion, tree: Tree, names: dict[int, list[str]]) -> Features:
    series.looks = looks = series.looks or _looks(series)
    members, head = series.members, f" {question.head} "
    sample = members[:: max(len(members) // 40, 1)]
    asked = {word.term for word in question.words}
    features = dict(looks)
    for zone, line in series.lines.items():
        features[f"noun in {zone}"] = head in line
        features[f"near noun in {zone}"] = head not in line and any(f" {term} " in line for term in near(question.head))
        own = set(line.split())
        if zone != "above":
            features[f"{zone} is asked for"] = len(own & asked) / len(own) if own else 0
    features["plural in title"] = question.noun.split()[-1].lower() in f"{series.title} {series.introduction}".lower()
    features["noun in every part"] = all_called(series.parts, head)
    rivals = [
        part for whole in series.wholes if all_called(whole.parts, head) for part in whole.parts if part is not series
    ]
    singled_out = all(asked & _description(series) - _description(rival) for rival in rivals[:50])
    features["one part of the noun"] = not singled_out and not (
        series.lines["title"] == head and not any(r.lines["title"] == head for r in rivals)
    )
    features["singled out among its like"] = bool(rivals) and singled_out
    features["noun ends the title"] = series.lines["title"].endswith(head) or series.lines["introduction"].endswith(
        head
    )
    features["noun in the document's title"] = features["noun in title"] and looks["under the document's title"]
    for name in ("noun in title", "noun ends the title", "plural in title", "title is asked for"):
        features[name] *= not features["noun in the document's title"]
    features["headings under the noun"] = features["noun in title"] and series.shape == "headings"
    features["label for another noun"] = (
        bool(series.label)
        and series.shape != "rows"
        and not features["noun in label"]
        and not features["near noun in label"]
    )
    features["noun names the shape"] = question.head in NOUNS_OF_SHAPE.get(series.shape, ())
    features["noun in names"] = sum(head in member.name_line for member in sample) / len(sample)
    features["noun in texts"] = (
        sum(head in member.text_line for member in sample) / len(sample) * (series.shape != "phrases")
    )
    features["noun in paths"] = sum(
        head in member.path_line.split("|", 2)[1] for member in sample if "|" in member.path_line
    ) / len(sample)
    features["noun is another column"] = (
        any(head in line_of(label) for label in series.labels) and head not in series.lines["label"]
    )
    features["noun is a field"] = features["noun is another column"] and series.shape not in ("rows", "column")
    linked = any(features[f"noun in {zone}"] for zone in ("label", "title", "introduction"))
    features["linked"] = linked = linked or bool(features["noun in every part"]) or features["noun in names"] > 0.9
    features["stock sections for another noun"] = looks["stock section names"] * (not features["noun names the shape"])
    features["asked for, but not by its noun"] = (features["title is asked for"] + features["label is asked for"]) * (
        not linked
    )
    features["linked by a near noun"] = not linked and any(
        features[f"near noun in {zone}"] for zone in ("label", "title", "introduction")
    )
    phrase = line_of(question.noun)
    features["whole noun in the description"] = len(phrase.split()) > 1 and any(
        phrase in series.lines[zone] for zone in ("label", "title", "introduction")
    )
    features["right under its title"] = bool(features["noun in title"]) and not series.parts and not series.introduction
    features["joined for no reason"] = (
        bool(series.parts)
        and series.shape in ("items", "lines", "fields")
        and not (features["noun in every part"] or looks["numbered"])
    )
    features["rows of a look-alike table"] = series.shape in ("rows", "column") and any(
        whole.shape == series.shape for whole in series.wholes
    )
    features["coverage without a link"] = looks["coverage"] * (not linked)
    features["coverage of a bare question"] = looks["coverage"] * (len(question.words) <= 1)
    if question.kind and question.kind != "projects":
        fit = sum(any(name in m.name or m.name in name for name in names.get(m.block, ())) for m in sample) / len(
            sample
        )
        features["names are not of the kind"] = 1 - fit if series.shape != "entities" else 0
        features["names are of the kind"] = fit > 0.75 and series.shape != "entities"
        general = series.shape == "entities" and question.head in GENERAL_NOUNS and features["noun in label"]
        features["entities of a general noun"] = general

    features["tagged projects"] = series.shape == "entities" and question.kind == "projects"
    for hint, trait in (
        ("numbered", "numbered"),
        ("whole", "in several places"),
        ("main", "depth"),
        ("whole", "coverage"),
        ("main", "coverage"),
    ):
        features[f"asks {hint}, {trait}"] = looks[trait] * (hint in question.hints)
    return features


def _description(series: Series) -> set[str]:
    return {term for line in series.lines.values() for term in line.split()}


def all_called(parts: Sequence[Series], head: str) -> bool:
    return bool(parts) and all(head in part.lines["title"] or head in part.lines["introduction"] for part in parts)
