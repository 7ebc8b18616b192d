"""Fit the weights that rank the plans over a table, from questions and their answers alone.

usage: python benchmarks/fit_tables.py EVAL_FOLDER DOCUMENTS_FOLDER WIKITABLEQUESTIONS_FOLDER CACHE_FOLDER

It learns from these sources:
- the training split of WikiTableQuestions (Pasupat and Liang, 2015; CC BY-SA 4.0;
  github.com/ppasupat/WikiTableQuestions), of which it reads data/training.tsv and the tables named there;
- the generated documents and questions of business_tables.py and priced_documents.py;
- labels/figures.jsonl and labels/facts.jsonl, whose documents are in DOCUMENTS_FOLDER;
- the sets `projects`, `general` and `practice` in EVAL_FOLDER, which mostly show what is no question for a table.

The tables of the set `tables` are held out, and so are the labels that say so. Their figures are reported.
CACHE_FOLDER keeps each document's records.
The present weights pick the filters and the rivals that are ranked, and the result is averaged with them.
So run it twice after new features, and delete the weights of a feature that is gone. The report is of the fit alone.
"""

import csv
import json
import pickle
import random
import sys
import zlib
from array import array
from collections import Counter
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

sys.path.insert(0, sys.argv[1])
import business_tables
import priced_documents
import score
from fitting import Group, as_matrix, fit

from doctally.events import ignore
from doctally.features import Features, planner_weights, probability
from doctally.question import parse_table_question
from doctally.reading.blocks import Block
from doctally.reading.cells import cell_text
from doctally.reading.files import read_file
from doctally.reading.rows import Values, table_blocks
from doctally.reading.tree import build_tree
from doctally.records import Postings, RecordSet, find_records
from doctally.store.cache import Cache
from doctally.store.catalogue import Catalogue
from doctally.store.records import Document
from doctally.tally import Plan
from doctally.tally.headlines import headline_of
from doctally.tally.tables import ranking
from doctally.tally.tables.answers import SURE
from doctally.tally.tables.finding import tables_of_one
from doctally.tally.tables.ranking import Option
from doctally.text.terms import are_akin, line_of, near

EVAL, DOCUMENTS, WIKI, CACHE = map(Path, sys.argv[1:5])
LABELS = Path(__file__).with_name("labels")
WEIGHTS = Path(ranking.__file__).with_name("weights.json")
GENERATED = 120  # tables
PRICED = 70  # documents
WORTH = {"wiki": 1, "generated": 2, "priced": 2, "labelled": 4, "figures": 6}
LIKELIEST, AT_RANDOM = 25, 15  # of a question's plans, which its right ones are ranked against
FOLDS = 2
RARE = 4  # a pair of words needs the right plans of this many tables behind it
NEGLIGIBLE = 0.04


class Unstored(Catalogue):
    """A document's records, straight from its blocks."""

    def __init__(self, name: str, blocks: list[Block]) -> None:
        super().__init__(None, Document(name, None), Cache())
        found = find_records(blocks, [], name)
        self.overview, self._postings = found.overview, dict(found.terms)
        self.identity = f"{line_of(name.rpartition('.')[0] or name)}|{found.overview.opening}"
        self._sets = {at: one for at, one in enumerate(found.sets) if one.shape not in ("column", "cells")}
        self._blocks = dict(enumerate(blocks))

    def sets(self, positions: Collection[int]) -> list[RecordSet]:
        return [self._sets[at] for at in sorted(positions) if at in self._sets]

    def postings(self, term: str) -> Postings:
        return self._postings.get(term) or Postings()

    def kin_of(self, term: str) -> list[str]:
        return [*near(term), *(other for other in self._postings if other[:4] == term[:4] and are_akin(term, other))]


@dataclass
class Case:
    source: str
    text: str
    document: Unstored
    is_right: Callable[[Option], bool]

    @property
    def fold(self) -> int:
        return zlib.crc32(self.document.document.name.encode()) % FOLDS

    def rivals(self, weights: Features) -> list[Option]:
        """The likeliest plans, and some others so that what makes those unlikely is learnt too."""
        question = parse_table_question(self.text)
        options = ranking.options_in(tables_of_one(question, self.document) if question else [], weights)
        ranked = [option for _, option in ranking.ranked(options, weights)]
        kept, rest = ranked[:LIKELIEST], ranked[LIKELIEST:]
        others = random.Random(self.text).sample(rest, min(len(rest), AT_RANDOM))
        # Among the many plans of a table from Wikipedia, a far one mostly gives the answer by chance.
        is_sought = self.source in WORTH.keys() - {"wiki"} and not any(map(self.is_right, kept))
        far = (one for one in rest if is_sought and one not in others and self.is_right(one))
        return [*kept, *others, *islice(far, 3)]


class Ranked(NamedTuple):
    case: Case
    options: list[Option]


def cached(name: str, read: Callable[[], list[Block]]) -> Unstored:
    path = CACHE / f"{name.replace('/', '-')}.pickle"
    if not path.exists():
        path.write_bytes(pickle.dumps(Unstored(name, read())))
    return pickle.loads(path.read_bytes())


def blocks_of(grid: Sequence[Sequence[str]], title: str = "", prose: Sequence[str] = ()) -> list[Block]:
    before = [Block("heading", title, level=1)] * bool(title)
    before += [Block("paragraph", text) for text in prose]
    table = table_blocks([Values([cell_text(cell.split("\n")) for cell in row], [False] * len(row)) for row in grid], 1)
    return build_tree(before + table)


def gives(answers: Sequence[str], option: Option) -> bool:
    """It gives these answers and no others. A cell may hold more than the answer, as "12 km" does."""
    kind, is_figure = option.step.kind, answers[0].replace(",", "").replace(".", "").isdigit()
    if kind in ("count", "distinct", "sum", "average", "share", "range"):
        return len(answers) == 1 and score.words(option.outcome[0])[:1] == score.words(answers[0])[:1] != []
    if kind == "peak" and not is_figure and option.step.columns[0].kind == "amount":  # it names its row too
        names = [row.name for row in option.result.rows]
        return len(names) == len(answers) and all(any(is_much(own, one) for own in names) for one in answers)
    if kind == "groups" or not (is_figure or "per" in option.step.keys or has_cell(option, answers[0])):
        return False
    outcome = option.outcome
    return len(outcome) == len(answers) and all(any(is_much(own, one) for own in outcome) for one in answers)


def leads_with(answers: Sequence[str], option: Option) -> bool:
    """The first line of its answer has one of these, and is no list that might have it by chance."""
    if not answers or option.step.kind in ("groups", "list") or (option.plan.limit and len(option.outcome) > 2):
        return False
    line = headline_of(option.result)
    said = line.figure or line.after
    return any(score.holds(said, answer) for answer in answers)


def is_much(text: str, answer: str) -> bool:
    return score.holds(text, answer) and len(score.words(text)) <= 2 * len(score.words(answer)) + 1


def has_cell(option: Option, answer: str) -> bool:
    """Saves running most plans."""
    column = option.step.columns[0 if "group_by" in option.step.keys else -1]
    known = vars(column).setdefault("answers", {})
    if answer not in known:
        known[answer] = any(score.holds(text, answer) for text in column.texts)
    return known[answer]


def wiki_cases() -> Iterator[Case]:
    held_out = {entry["path"] for entry in json.loads((EVAL / "sets/tables/manifest.json").read_text())}
    reported = {json.loads(line)["id"] for line in (EVAL / "sets/tables/questions.jsonl").read_text().splitlines()}
    documents: dict[str, Unstored] = {}

    def read(path: str) -> list[Block]:
        with (WIKI / path).open(encoding="utf-8") as file:
            return blocks_of(list(csv.reader(file, escapechar="\\", doublequote=False)))

    for line in (WIKI / "data/training.tsv").read_text(encoding="utf-8").splitlines()[1:]:
        number, text, path, answers = line.split("\t")
        question = parse_table_question(text)
        # Most of its other questions are of kinds that no plan expresses, and a sample shows that.
        is_wanted = question and not question.is_a_fragment
        is_wanted = is_wanted and (question.computes or zlib.crc32(text.encode()) % 4 == 0)
        if number in reported or (path not in held_out and is_wanted):
            documents[path] = documents.get(path) or cached(path, partial(read, path))
            source = "held out" if path in held_out else "wiki"
            if number in reported or (len(documents[path]._sets) and documents[path].overview.block_count < 70):
                yield Case(source, text, documents[path], partial(gives, answers.replace("\\n", " ").split("|")))


def generated_cases() -> Iterator[Case]:
    def does(kind: str, keys: dict[str, Any] | None, option: Option) -> bool:
        """The same rows and the same step, since a small table gives many plans the same answer."""
        if keys is None or option.step.kind != kind:
            return False
        meant = Plan(sets=option.plan.sets, **keys)
        ignored = {
            "where",
            "noun",
            *{"count": ["name"], "cell": ["name"], "list": ["name", "distinct", "show"]}.get(kind, []),
        }
        if kind == "list" and option.step.columns[0].label != meant.name:
            return False
        exclude = dict.fromkeys(ignored, True) | {"compute": {"part"}}  # which follows from the wording
        if meant.model_dump(exclude=exclude) != option.plan.model_dump(exclude=exclude):
            return False
        columns = {column.label: column for column in option.table.columns}
        rows = option.table.everything.intersection(*(columns[test.column].meeting(test) for test in meant.where))
        return rows == option.filter.rows and len(meant.where) == len(option.filter.where)

    for seed in range(GENERATED):
        title, prose, grid, questions = business_tables.example(seed)
        document = Unstored(f"generated {seed}", blocks_of(grid, title, prose))
        yield from (Case("generated", text, document, partial(does, kind, keys)) for text, kind, keys in questions)


def priced_cases() -> Iterator[Case]:
    for seed in range(PRICED):
        markdown, questions = priced_documents.example(seed)
        path = CACHE / f"priced {seed}.md"
        path.write_text(markdown, encoding="utf-8")
        document = Unstored(path.name, blocks_in(path))
        yield from (Case("priced", text, document, partial(leads_with, answers)) for text, answers in questions)


def blocks_in(path: Path) -> list[Block]:
    return read_file(path, None, 2000, ignore).blocks


def labels_in(path: Path) -> list[dict[str, Any]]:
    """Of the questions that stand alone, on one document."""
    labelled = map(json.loads, path.read_text(encoding="utf-8").splitlines())
    return [labels for labels in labelled if not labels.get("history") and len(labels["documents"]) == 1]


def labelled_cases() -> Iterator[Case]:
    def is_marked(labels: dict[str, Any], option: Option) -> bool:
        if labels["kind"] not in ("count", "list"):
            answers = labels.get("answers") or []
            is_listed = option.step.kind == "list" and any(gives([one], option) for one in answers)
            return is_listed or leads_with(answers, option)
        if option.step.kind not in (("count", "distinct") if labels["kind"] == "count" else ("list",)):
            return False
        items = [{"name": row.name} for row in option.result.rows]
        return score.mark(labels, {"status": "answered", "text": "", "count": len(items), "items": items}) >= 0.9

    folders = [EVAL / "sets" / name for name in ("projects", "general", "practice")]
    sources = [("labelled", folder / "questions.jsonl", folder / "docs") for folder in folders]
    sources += [("labelled", LABELS / "facts.jsonl", DOCUMENTS), ("figures", LABELS / "figures.jsonl", DOCUMENTS)]
    documents: dict[Path, Unstored] = {}
    for source, questions, folder in sources:
        for labels in labels_in(questions):
            path = folder / labels["documents"][0]
            documents[path] = documents.get(path) or cached(path.name, partial(blocks_in, path))
            own = "figures, held out" if labels.get("held_out") else source
            yield Case(own, labels["question"], documents[path], partial(is_marked, labels))


def fit_ranking(cases: Sequence[Ranked]) -> list[Features]:
    """For each fold the weights that never saw it, and last those of all cases."""
    numbers: dict[str, int] = {}
    places, values, ends = array("i"), array("f"), array("q", [0])
    groups, folds, behind = [], [], set()
    for case, options in cases:
        right = [*map(case.is_right, options)]
        if any(right):
            for option, is_right in zip(options, right):
                features = option.features
                own = [numbers.setdefault(name, len(numbers)) for name in features]
                places.extend(own)
                values.extend(features.values())
                ends.append(len(places))
                behind.update((number, id(case.document)) for number in own if is_right)
            groups.append(Group(right, right, WORTH[case.source]))
            folds.append(case.fold)
    support = Counter(number for number, _ in behind)
    names = [name for name, number in numbers.items() if "~" not in name or support[number] >= RARE]
    matrix = sparse.csr_array((values, places, ends))[:, [numbers[name] for name in names]]
    # Single words are held back more than what holds for any wording.
    scale = np.array([0.6 if "~" in name else 1 for name in names])
    matrix.data *= scale[matrix.indices]
    print(f"{len(groups)} of {len(cases)} questions have a right plan, among {matrix.shape[0]} plans", flush=True)
    fits = []
    for fold in range(FOLDS + 1):
        shown = [group._replace(weight=group.weight * (own != fold)) for group, own in zip(groups, folds)]
        fits.append(named(names, scale * fit(shown, matrix, np.zeros(len(names)), 0.7)))
    return fits


def fit_confidence(judged: Sequence[tuple[Case, Features, bool]]) -> Features:
    rows = [row for _, doubts, _ in judged for row in (doubts, {})]
    groups = [Group([{}, {}], [right, not right], WORTH[case.source]) for case, _, right in judged]
    names, matrix = as_matrix(rows)
    scale = np.array([0.5 if "~" in name else 1 for name in names])
    matrix.data *= scale[matrix.indices]
    return named(names, scale * fit(groups, matrix, np.zeros(len(names)), 4))


def named(names: Sequence[str], vector: np.ndarray) -> Features:
    return {name: round(float(value), 2) for name, value in sorted(zip(names, vector)) if abs(value) >= NEGLIGIBLE}


def averaged(present: Features, fitted: Features) -> Features:
    """A fit sees only the rivals that the present weights leave, and alone it forgets what ruled the others out."""
    names = sorted({*present, *fitted})
    return named(
        names, np.array([(present.get(name, fitted.get(name, 0)) + fitted.get(name, 0)) / 2 for name in names])
    )


def judge(cases: Sequence[Ranked], weights_for: Callable[[Case], Features]) -> Iterator[tuple[Case, Features, bool]]:
    for case, options in cases:
        readings = ranking.readings_of(options, weights_for(case))
        if readings:
            yield case, ranking.doubts(readings), case.is_right(readings[0].candidate)


def report(cases: Sequence[Case], judged: Sequence[tuple[Case, Features, bool]], weights: Features) -> None:
    for source, count in Counter(case.source for case in cases).items():
        own = [(probability(doubts, weights), right) for case, doubts, right in judged if case.source == source]
        sure = [right for confidence, right in own if confidence >= SURE]
        shares = [sum(right for _, right in own), len(sure), sure.count(False)]
        print(
            "{}: {} questions, right {:.3f}, sure {:.3f}, sure but wrong {:.3f}".format(
                source, count, *(n / count for n in shares)
            )
        )


def main() -> None:
    CACHE.mkdir(exist_ok=True)
    cases = [*wiki_cases(), *generated_cases(), *priced_cases(), *labelled_cases()]
    ranked = [Ranked(case, case.rivals(planner_weights("tables")["rank"])) for case in cases]
    *by_fold, rank = fit_ranking([one for one in ranked if one.case.source in WORTH])
    judged = list(judge(ranked, lambda case: by_fold[case.fold] if case.source in WORTH else rank))
    confidence = fit_confidence([entry for entry in judged if entry[0].source in WORTH])
    fitted = {"rank": rank, "confidence": confidence}
    weights = {part: averaged(planner_weights("tables")[part], fitted[part]) for part in fitted}
    WEIGHTS.write_text(json.dumps(weights, indent=0, ensure_ascii=False) + "\n", "utf-8")
    report(cases, judged, confidence)


if __name__ == "__main__":
    main()
