"""The specific reasons why the planner's reading of a question may be wrong."""

import re
from collections.abc import Iterator, Sequence

from doctally.answer import Answer, Caveat
from doctally.question import TallyQuestion
from doctally.tally.interpretations import no_match
from doctally.tally.planner.candidates import Candidate
from doctally.tally.planner.choosing import NEAR_MISSES, Choice
from doctally.text.words import first_few

SURE = 0.78  # the confidence from which a choice goes without a warning
UNRIVALLED = 0.85  # the share of the readings that give one result, from which no choice is left
LEADING = 0.5  # the same, where the document itself bears the count out
_STATES_A_TOTAL = re.compile(
    r"(?i)\b(?:total|there (?:are|were)|following|below|all|lists|describes|comprises|consists|has)\b"
)
_RELATIVE_TIME = re.compile(r"(?i)\b(?:this|next|last) (?:year|quarter|month)\b")  # "now" is not the document's


def is_settled(question: TallyQuestion, choice: Choice, agreeing: float) -> bool:
    """Whether to go without a warning. `agreeing` is the share of the other readings with the same result."""
    best, share = choice.best, choice.readings[0].share + agreeing
    if best.features.get("nothing ties it to the noun") or _compares_any_figure(best):
        return False
    if choice.by_rule or choice.confidence >= SURE:
        return choice.confidence >= SURE
    if best.unused(question) or best.features.get("condition not applied"):
        return False
    return share >= LEADING if _is_borne_out(best) else share >= UNRIVALLED and not _rests_on_the_recogniser(best)


def _compares_any_figure(candidate: Candidate) -> bool:
    """A figure without a unit, in no field, may be anything."""
    compared = (one.comparison for one in candidate.filter.bindings if one.match == "amount" and not one.label)
    return any(comparison and not comparison.has_unit for comparison in compared)


def _rests_on_the_recogniser(candidate: Candidate) -> bool:
    return bool(candidate.features.get("some name rests on the recogniser"))


def _is_borne_out(candidate: Candidate) -> bool:
    """Whether the document confirms the count: by stating it, or for a whole set by its numbering or contents."""
    found, features = candidate.sheet.set, candidate.features
    is_complete = features.get("numbered without a gap") or found.profile.is_in_contents
    is_a_part = features.get("has a larger version") or features.get("one part of the noun")
    is_whole = not (candidate.filter.bindings or is_a_part)
    return bool(features.get("count is stated") or (is_complete and is_whole))


def doubts_about(
    question: TallyQuestion, choices: Sequence[Choice], answer: Answer, is_sure: bool, by_hand: bool
) -> list[Caveat]:
    found = [doubt for choice in choices for doubt in _doubts_in(question, choice, answer)]
    whole = [choice for choice in choices if not choice.best.filter.bindings]
    found += [doubt for choice in whole for doubt in _stated_otherwise(question, choice, answer)]
    found += _negations_without_effect(question, choices)
    if not is_sure and not by_hand:
        found.insert(0, Caveat("uncertain_choice", _doubt_of_the_choice(question, choices, answer)))
    return list({doubt.message: doubt for doubt in [*found, *_documents_left_out(choices)]}.values())


def _doubt_of_the_choice(question: TallyQuestion, choices: Sequence[Choice], answer: Answer) -> str:
    if any(_rests_on_the_recogniser(choice.best) for choice in choices):
        return "Names in running text are recognised automatically, so some may be missing or be no such name."
    if any(_compares_any_figure(choice.best) for choice in choices):
        return "These items have no field for that figure, so it was compared with the figures in their text."
    placed = (pair for choice in choices for pair in zip(question.words, choice.best.matches))
    if {match for word, match in placed if word.role == "head"} == {"nowhere"}:
        return f"Nothing is called “{question.noun}” here, so these are only the likeliest items."
    rival = "".join(f" Another reading gives {other.count}: {other.counted}." for other in answer.alternatives[:1])
    return f"These may not be the items that you mean.{rival or ' Check what was counted.'}"


def _doubts_in(question: TallyQuestion, choice: Choice, answer: Answer) -> Iterator[Caveat]:
    candidate = choice.best
    found, bindings = candidate.sheet.set, candidate.filter.bindings
    if lacking := [question.words[index].text for one in bindings if one.match == "no record" for index in one.words]:
        yield no_match(lacking[0], len(found.records))
    if left_out := _words_left_out(question, candidate, answer.confidence):
        yield Caveat("condition_not_applied", f"“{' '.join(left_out)}” played no part in choosing these items.")
    is_named_once = answer.count == 1 and all(len(record.places) == 1 for record in candidate.records)
    if found.shape == "entities" and is_named_once and choice.catalogue.overview.block_count > 10:
        yield Caveat("limited_context", "This rests on one passage. Check the source.")


def _negations_without_effect(question: TallyQuestion, choices: Sequence[Choice]) -> Iterator[Caveat]:
    """Warn where "not urgent" rules nothing out because no record says "urgent". Some may say "rush"."""
    for phrase in _negated_phrases(question):
        if all(_is_unknown_to(choice, question, at) for choice in choices for at in phrase):
            typed = " ".join(dict.fromkeys(question.words[at].text for at in phrase))
            yield no_match(typed, sum(len(choice.best.sheet.set.records) for choice in choices))


def _negated_phrases(question: TallyQuestion) -> list[list[int]]:
    """Return the positions of the words under each negation. "Not urgent and not late" has two."""
    phrases: list[list[int]] = [[]]
    for at, word in enumerate(question.words):
        if not word.negated or word.joint == "and":
            phrases.append([])
        if word.negated and not word.idle and word.role != "head":
            phrases[-1].append(at)
    return [phrase for phrase in phrases if phrase]


def _is_unknown_to(choice: Choice, question: TallyQuestion, at: int) -> bool:
    """Whether the chosen set lacks the word. A heading that has it shows that such things are listed elsewhere."""
    is_absent = choice.best.matches[at] == "not there anyway"
    return is_absent and not choice.catalogue.postings(question.words[at].term).is_in_heading


def _words_left_out(question: TallyQuestion, candidate: Candidate, confidence: float) -> list[str]:
    """Comparisons, statuses and negations that were not applied; in a doubtful tally, any word that was not used."""
    applied = {binding.comparison for binding in candidate.filter.bindings}
    comparisons = [comparison.text for comparison in question.comparisons if comparison not in applied]
    skipped = comparisons if candidate.features.get("condition not applied") else []
    if relative := _RELATIVE_TIME.search(question.text):
        return [relative[0], *skipped]
    unused = [word for word in candidate.unused(question) if word.role != "head"]
    # "About health" plainly is a condition, however sure the choice of the set is.
    unknown = {word for word, match in zip(question.words, candidate.matches) if match == "nowhere"}
    is_condition = any(word.role in ("content", "state", "value", "modifier") for word in unknown.intersection(unused))
    matters = confidence < SURE or is_condition or any(w.negated or w.form in ("status", "quoted") for w in unused)
    return [*dict.fromkeys(word.text for word in unused if matters), *skipped]


def _stated_otherwise(question: TallyQuestion, choice: Choice, answer: Answer) -> Iterator[Caveat]:
    stated = [figure for figure in choice.stated if figure.is_plain and figure.fit == 1]
    count, name = len(choice.best.records), choice.catalogue.document.name
    if answer.corrections and not question.aggregate:
        count = sum(any(citation.document == name for citation in item.evidence) for item in answer.items)
    for figure in stated if all(figure.number != count for figure in stated) else []:
        source = choice.catalogue.cite(figure.place)
        if _STATES_A_TOTAL.search(source.quote) and figure.number > 1:
            yield Caveat("stated_total_differs", f"{count} were found, but {source.place} says: “{source.quote[:200]}”")
            break


def _documents_left_out(choices: Sequence[Choice]) -> list[Caveat]:
    sets = [
        f"{other.catalogue.document.name} ({len(other.best.records)}: {other.best.sheet.set.title})"
        for choice in choices
        for other in choice.near_misses
    ]
    named = first_few(sets, NEAR_MISSES - 1)
    message = f"Left out, as they fit the question less closely: {named}. Ask each alone to check."
    return [Caveat("documents_left_out", message)] if sets else []
