"""What a question takes for granted, and whether a finding bears it out.

"The solar project" is not any project, and a salary is not any amount. The reader model sees little of that.
"""

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING, NamedTuple

from doctally.lookup.findings import Finding, section_of
from doctally.lookup.labels import ASKED_BY, alike_in_sense, edge_in, meaning_any
from doctally.lookup.query import match
from doctally.models.loading import Models
from doctally.question import ADDS_UP, is_attribute
from doctally.records import NAMING_MATCHES
from doctally.store.catalogue import Catalogue
from doctally.text.dates import find_dates
from doctally.text.labels import GENERAL, SYNONYMS
from doctally.text.terms import line_of, terms
from doctally.text.words import STOP_WORDS, words

if TYPE_CHECKING:
    from spacy.tokens import Doc

_PROPERTY = re.compile(
    r"(?i)(?:what|who)(?:['’]s| is| was| are| were) (?:.+['’]s? |the )([a-z -]+?)(?: (?:of|for|in|at|on) .+)?\?"
    r"|how (old) .+"
)
_LIGHT_VERBS = frozenset(terms("get give go make take work happen hold come use need want know say show list"))
# They single nothing out.
_IDLE_MODIFIERS = frozenset(
    terms("""total overall main full whole entire average current new next last first final maximum minimum max min
        exact official usual standard typical normal actual expected planned estimated approximate original key other
        same daily weekly monthly yearly annual primary general basic only specific top latest""")
)
# How something is asked for that has to be worked out, and how a text says that it has done so.
_WORKED_OUT = [
    (re.compile(f"(?i)\\b(?:{asking})\\b"), re.compile(f"(?i){saying}"))
    for asking, saying in [
        (f"in total|altogether|combined|{ADDS_UP}", "total|sum|overall|together|combined"),
        (
            "(?<!at )(?:most|least)|(?:larg|bigg|high|low|small|cheap|heavi|light|long|short|few|prici)est",
            r"est\b|most|least|\b(?:max|min|peak|top|record|limit|up to)",
        ),
    ]
]


class Kind(NamedTuple):
    """A noun and the words that single out one such thing, as in "the solar project"."""

    modifiers: list[str]
    noun: str
    is_compound: bool  # a noun modifies it, and not only an adjective


class Premises(NamedTuple):
    kinds: list[Kind]
    property: str  # "salary", of "What is her salary?"
    verb: str  # "audits", of "Who audits it?"


class Gap(NamedTuple):
    """Words of the question that a finding does not bear out."""

    words: str
    is_decisive: bool  # the finding has something else in their place


def premises_of(question: "Doc") -> Premises:
    asked = _PROPERTY.fullmatch(question.text)
    has_verb = question[0].lower_ == "who" and question[1].lower_ not in STOP_WORDS and question[1].is_alpha
    verb = question[1].text if has_verb and _LIGHT_VERBS.isdisjoint(terms(question[1].text)) else ""
    return Premises(list(_kinds(question)), (asked[1] or asked[2]) if asked else "", verb)


def _kinds(question: "Doc") -> Iterator[Kind]:
    for phrase in question.noun_chunks:
        tokens = [token for token in phrase[1:-1] if token.is_alpha and not set(terms(token.text)) <= _IDLE_MODIFIERS]
        are_plain = all(token.is_lower and token.tag_ in ("NN", "NNS", "NNP", "JJ", "VBG") for token in tokens)
        if phrase[0].lower_ == "the" and tokens and are_plain and (noun := terms(phrase[-1].text)):
            yield Kind([token.text for token in tokens], noun[0], tokens[-1].tag_ != "JJ")


def gaps_in(finding: Finding, premises: Premises, catalogue: Catalogue, models: Models) -> list[Gap]:
    """Return what the finding does not bear out, the worst first."""
    if finding.query.is_about_the_document and finding.block.kind in ("footnote", "reference"):
        return [Gap("this document", False)]  # their authors and dates are mostly those of other works
    gaps = [_other_thing(finding, kind, catalogue, models) for kind in premises.kinds]
    gaps += [_other_property(finding, premises, models), _not_worked_out(finding), _only_named(finding)]
    return sorted(filter(None, gaps), key=lambda gap: not gap.is_decisive)


def _only_named(finding: Finding) -> Gap | None:
    """A line such as "Absent: Ann Lee" has nothing but the question's own words, so it tells no place or time."""
    opening = finding.query.text.split()[0].lower()
    if opening not in ("where", "when") or finding.block.kind != "field":
        return None
    return Gap(opening, False) if set(terms(finding.block.value)) <= set(terms(finding.query.text)) else None


def _not_worked_out(finding: Finding) -> Gap | None:
    """One row is not the largest or the sum of them all, unless it says so."""
    if finding.block.kind in ("paragraph", "total"):
        return None
    said = " ".join([finding.sentence.text, finding.section])
    asked = (asking.search(finding.query.text) for asking, saying in _WORKED_OUT if not saying.search(said))
    return next((Gap(found[0].lower(), False) for found in asked if found), None)


def _other_thing(finding: Finding, kind: Kind, catalogue: Catalogue, models: Models) -> Gap | None:
    phrase = " ".join(kind.modifiers)
    asked, chunk = terms(phrase), finding.passage.chunk
    section = [s.text for s in chunk.sentences if section_of(finding.blocks, s.block) == finding.section]
    if _is_said(asked, " ".join([*section, *finding.titles, catalogue.document.name])):
        return None
    is_the_document = f" {kind.noun} " in catalogue.identity and not _is_a_kind_of_record(kind.noun, catalogue)
    is_absent = not any(catalogue.has(other) for term in asked for other in catalogue.kin_of(term))
    is_named_otherwise = _is_titled_otherwise(finding, kind) and not catalogue.blocks_with(f"{asked[-1]} {kind.noun}")
    is_one_of_several = is_absent and _is_a_kind_of_record(kind.noun, catalogue)
    is_decisive = is_one_of_several or (is_named_otherwise and kind.is_compound and not is_the_document)
    # "The ticket price" and "the course tutor" may well be a document's one "Price" and "Tutor".
    is_a_label = is_attribute(kind.noun) or kind.noun in terms(finding.label)
    if not is_decisive and not (is_absent and kind.is_compound and not is_a_label):
        return None
    return None if _is_paraphrased(kind.modifiers, finding, models) else Gap(phrase, is_decisive)


def _is_a_kind_of_record(noun: str, catalogue: Catalogue) -> bool:
    """Whether the document sets out several such things, each with its fields."""
    named = [at for at, match in catalogue.postings(noun).matches.items() if match in NAMING_MATCHES[:2]]
    return any(len(found.records) > 1 and len(found.columns) > 1 for found in catalogue.sets(named))


def _is_titled_otherwise(finding: Finding, kind: Kind) -> bool:
    """Whether it stands under a title such as "Tenant survey" while the question is on the staff survey."""
    before = re.search(rf" ([^\W\d]+) {re.escape(kind.noun)} $", line_of(finding.section))
    return before is not None and before[1] not in {*finding.query.weights, *_IDLE_MODIFIERS}


def _other_property(finding: Finding, premises: Premises, models: Models) -> Gap | None:
    """Check that the value's label is what is asked for. Running text has no label, and is left to the reader."""
    label, text = finding.label, finding.sentence.text
    if not label or re.search(r"\d", label):  # a year says nothing of it
        return None
    wanted, given = edge_in(finding.query.weights), edge_in(terms(label))
    value = finding.cell.value if finding.cell else finding.block.value
    if finding.query.wanted == "date" and wanted and given not in ("", wanted) and len([*find_dates(value)]) < 2:
        return Gap(wanted, True)
    asked = premises.property or premises.verb
    telling = [word for word in words(asked) if not set(terms(word)) <= GENERAL | _IDLE_MODIFIERS]
    found = terms(" ".join(telling))
    if not found or _is_said(found, " ".join([text, *finding.titles])):
        return None
    if premises.verb and meaning_any(finding.query.weights, label) and not meaning_any(finding.query.weights, value):
        return None  # "Who sent apologies?"
    # A price or a place is known by its looks, whatever its column is called.
    is_plain_to_see = any(found[-1] in labels for labels in (*ASKED_BY.values(), SYNONYMS["end"]))
    if is_plain_to_see or _is_paraphrased(telling, finding, models):
        return None
    is_anywhere = bool(meaning_any(found, finding.passage.chunk.text))
    is_telling = bool(re.search(r"\w{3}", label))  # unlike "No."
    return Gap(asked, bool(premises.property) and is_telling and not is_anywhere)


def _is_said(asked: list[str], text: str) -> bool:
    found = set(terms(text))
    return bool(meaning_any(asked, text)) or any(match(term, found) for term in asked)


def _is_paraphrased(asked: list[str], finding: Finding, models: Models) -> bool:
    return bool(alike_in_sense(asked, " ".join([finding.sentence.text, *finding.titles]), models))
