"""Labelled questions, as the findings that the reader has to choose among."""

import json
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple
from unittest.mock import patch

from fitting import FOLDS

from doctally import Library, Settings
from doctally.evaluation.marks import holds_an_answer
from doctally.features import Features
from doctally.lookup import reader, skimming
from doctally.lookup.wording import worded


class Case(NamedTuple):
    labels: dict
    no_answer: Features
    rows: list[Features]
    right: list[bool]  # its wording holds an accepted answer, on a labelled page
    leads: list[bool]  # and begins with it
    agreeing: list[list[bool]]  # for each finding, those that give its answer

    @property
    def fold(self) -> int:
        return zlib.crc32(self.labels["documents"][0].encode()) % FOLDS


def cases_of(questions: Path, documents: Path, home: Path) -> list[Case]:
    """Only of the questions that reach the reader, in one piece."""
    labelled = [json.loads(line) for line in questions.read_text(encoding="utf-8").splitlines()]
    with Library(home, Settings(min_confidence=0)) as library:
        for path in sorted(documents.iterdir()):
            library.add(path)
        present = {document.name for document in library.documents()}
        wanted = [q for q in labelled if q["kind"] not in ("count", "list") and q["documents"][0] in present]
        return [case for labels in wanted for case in _asked(library, labels)]


def _asked(library: Library, labels: dict) -> Iterator[Case]:
    history = []
    for question in labels.get("history", []):
        history.append(library.ask(question, labels["documents"], history))
    pages, cases, verdict_on = {page for _, page in labels.get("pages") or []}, [], reader.verdict_on

    def recording(findings, corpus, models):
        texts = [worded(f).text if f.block.page in pages or not pages else "" for f in findings]
        right = [holds_an_answer(text, labels.get("answers", [])) for text in texts]
        leads = [holds_an_answer(text.partition("\n\n")[0], labels.get("answers", [])) for text in texts]
        agreeing = [[reader.agree(worded(one), worded(other)) for other in findings] for one in findings]
        cases.append(Case(labels, *reader.described(findings, corpus), right, leads, agreeing))
        return verdict_on(findings, corpus, models)

    # Skimming settles only the easy questions, so the weights are fitted on whole passages.
    with patch.object(reader, "verdict_on", recording), patch.object(skimming, "skim", lambda *_: []):
        answer = library.ask(labels["question"], labels["documents"], history)
    yield from cases if answer.mode == "semantic" and "parts" not in answer.trace else []
