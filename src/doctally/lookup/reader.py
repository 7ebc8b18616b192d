"""The built-in reader: weigh the findings against each other and against "no answer", and cite the best."""

import json
import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from importlib.resources import files

from doctally.answer import Answer, Caveat, Citation
from doctally.features import Features, weigh
from doctally.lookup.evidence import DENIAL, finding_features, is_anothers, no_answer_features
from doctally.lookup.findings import Finding, sentences_in
from doctally.lookup.hybrid import Passage
from doctally.lookup.keyword import KeywordSearch
from doctally.lookup.premises import Gap, gaps_in, premises_of
from doctally.lookup.query import Query
from doctally.lookup.wording import Worded, worded
from doctally.models.loading import Models
from doctally.store.corpus import Corpus
from doctally.text.amounts import amounts_in
from doctally.text.terms import terms

WARNED_BELOW = 0.6  # these three are confidences
LIKELY_ANSWER = 0.75
SURE_ANSWER = 0.9
RUNNER_UP = 0.35  # of the first answer's probability, from which a second is shown
ANOTHER_ITEM = 0.1  # the same, where a list was asked for and none could be tallied
RELEVANCE_WORTH = 0.3  # log odds for each logit of the reranker
RIVAL_WITHIN = 2.5  # log odds: another document's answer is shown too
RULED_OUT = 10  # log odds
IN_DOUBT = 2  # for each premise that is not borne out
MAX_CITATIONS = 3


@dataclass
class Verdict:
    """What one document has to say."""

    findings: list[Finding]  # best first
    shares: list[float]  # their probabilities; the rest is that of no answer
    odds: float  # of the best against no answer, as a logarithm
    gap: Gap | None  # in the best

    @property
    def standing(self) -> float:
        """Its rank among the documents' verdicts. The odds alone take for granted that this document was meant."""
        return self.odds + RELEVANCE_WORTH * self.findings[0].passage.score

    @cached_property
    def wording(self) -> Worded:
        return worded(self.findings[0])

    @cached_property
    def agreeing(self) -> list[bool]:
        return [agree(self.wording, worded(finding)) for finding in self.findings]

    @cached_property
    def confidence(self) -> float:
        return sum(share for share, agrees in zip(self.shares, self.agreeing) if agrees)

    def runner_up(self, within: float) -> Finding | None:
        """Another answer with at least this share of the first one's probability."""
        least, rivals = within * self.confidence, zip(self.findings, self.shares, self.agreeing)
        return next((finding for finding, share, agrees in rivals if share >= least and not agrees), None)


@cache
def fitted() -> Features:
    return json.loads(files("doctally.lookup").joinpath("weights.json").read_text(encoding="utf-8"))


def described(findings: Sequence[Finding], corpus: Corpus) -> tuple[Features, list[Features]]:
    """The features of no answer, and those of each of one document's findings."""
    document = corpus.documents[findings[0].document]
    index = KeywordSearch(corpus.narrowed([document]))
    no_answer = no_answer_features(findings[0].query, findings, index, document.name)
    return no_answer, [finding_features(finding, index, corpus) for finding in findings]


def verdict_on(findings: Sequence[Finding], corpus: Corpus, models: Models) -> Verdict:
    no_answer, each = described(findings, corpus)
    odds = [weigh(features, fitted()) - weigh(no_answer, fitted()) for features in each]
    premises, catalogue = premises_of(models.nlp(findings[0].query.text)), corpus.catalogue(findings[0].document)
    gaps = {finding: gaps_in(finding, premises, catalogue, models) for finding in findings}
    odds = [value - _penalty(finding, gaps[finding]) for value, finding in zip(odds, findings)]
    ranked = sorted(zip(odds, findings), key=lambda pair: -pair[0])
    total = 1 + sum(map(math.exp, odds))
    shares = [math.exp(value) / total for value, _ in ranked]
    return Verdict([finding for _, finding in ranked], shares, max(odds), next(iter(gaps[ranked[0][1]]), None))


def _penalty(finding: Finding, gaps: Sequence[Gap]) -> float:
    if is_anothers(finding) or any(gap.is_decisive for gap in gaps):
        return RULED_OUT
    return IN_DOUBT * len(gaps)


def answer_from(verdicts: Sequence[Verdict], corpus: Corpus, wants_several: bool) -> Answer:
    """Word the best verdict as an answer, with any rivals. `verdicts` are in order of their standing."""
    best = verdicts[0]
    wording, confidence = best.wording, best.confidence
    answer = Answer("answered", wording.text, citations=_citations(verdicts, corpus), confidence=round(confidence, 3))
    answer.trace["weighed"] = sum(len(verdict.findings) for verdict in verdicts)
    if wording.lead:
        answer.trace["extract"] = wording.lead
    second = best.runner_up(ANOTHER_ITEM if wants_several else RUNNER_UP)
    if rivals := _rivals(verdicts):
        answer.text = _side_by_side([best, *rivals], corpus)
        answer.citations = [_cite(verdict.findings[0], corpus) for verdict in (best, *rivals)]
        answer.warnings.append(Caveat("conflicting_values", "The documents give different answers. Check each source."))
    elif second:
        answer.text += "\n\nOr: " + worded(second).text.replace("\n\n", " ")
        answer.warnings.append(Caveat("low_confidence", "Two passages could be the answer. Check the sources."))
    elif best.gap:
        message = f"The passage does not say “{best.gap.words}”, so it may be about something else."
        answer.warnings.append(Caveat("low_confidence", message))
    elif confidence < WARNED_BELOW:
        answer.warnings.append(Caveat("low_confidence", "The passage may not answer this. Check the source."))
    return answer


def _citations(verdicts: Sequence[Verdict], corpus: Corpus) -> list[Citation]:
    """The best finding, and then those that are nearly as likely."""
    ranked = [
        (v.standing + math.log(share / v.shares[0]), f) for v in verdicts for f, share in zip(v.findings, v.shares)
    ]
    ranked.sort(key=lambda pair: -pair[0])
    return [_cite(finding, corpus) for odds, finding in ranked[:MAX_CITATIONS] if odds > ranked[0][0] - 4]


def nearest_citations(query: Query, passages: Sequence[Passage], corpus: Corpus) -> list[Citation]:
    """Cite the closest sentence of each of the first passages, without reading them."""
    sentences = (sentences_in(query, passage, corpus, None) for passage in passages[:MAX_CITATIONS])
    return [
        _cite(max(findings, key=lambda finding: query.share_in(finding.sentence_terms)), corpus)
        for findings in sentences
    ]


def _rivals(verdicts: Sequence[Verdict]) -> list[Verdict]:
    """Return the other documents' verdicts that are nearly as good and say something else.

    Whole sentences always differ in wording, so they are rivals only where they contradict each other.
    """
    shown = [verdicts[0]]
    for verdict in verdicts[1:]:
        wording, is_close = verdict.wording, verdict.standing > verdicts[0].standing - RIVAL_WITHIN and verdict.odds > 0
        differs = all(not agree(wording, v.wording) if wording.lead else _contradict(wording, v.wording) for v in shown)
        if is_close and differs:
            shown.append(verdict)
    return shown[1:]


def _side_by_side(verdicts: Sequence[Verdict], corpus: Corpus) -> str:
    placed = [(verdict.wording, _cite(verdict.findings[0], corpus).place) for verdict in verdicts]
    leads = [f"• {wording.claim} ({place})" for wording, place in placed]
    return "\n".join(["The documents differ:", *leads, "", *(f"“{w.quoted}”" for w, _ in placed if w.lead)]).strip()


def agree(one: Worded, other: Worded) -> bool:
    if other.support[0] in one.support:
        return True
    words, others = set(terms(one.claim)), set(terms(other.claim))
    return bool(words and others) and (words <= others or others <= words) and not _contradict(one, other)


def _contradict(one: Worded, other: Worded) -> bool:
    """Whether only one says "not", or they share no figure: $500 is neither £500 nor $500 million."""
    ours, theirs = amounts_in(one.claim), amounts_in(other.claim)
    shared = any(a.value == b.value and (a.unit == b.unit or not (a.unit and b.unit)) for a in ours for b in theirs)
    return bool(DENIAL.search(one.claim)) != bool(DENIAL.search(other.claim)) or bool(ours and theirs and not shared)


def _cite(finding: Finding, corpus: Corpus) -> Citation:
    """Cite all of the supporting text that stands in the finding's block."""
    support = [sentence for sentence in worded(finding).support if sentence.block == finding.sentence.block]
    return corpus.cite(finding.document, finding.sentence.block, support[0].start, support[-1].end)
