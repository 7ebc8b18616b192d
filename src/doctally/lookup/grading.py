"""Whether a passage bears on the question at all."""

from collections import Counter

from doctally.lookup.hybrid import Passage
from doctally.text.words import keywords

ALL_WORDS = 0.95  # a keyword grade
# Reranker logits.
SURELY_RELEVANT = -4.0  # enough without one shared word, as for a paraphrase
SURELY_IRRELEVANT = -10.8  # shared words do not save it
BEHIND_THE_BEST = 9.0


def keyword_grade(question: str, text: str) -> float:
    wanted, counts = set(keywords(question)), Counter(keywords(text))
    if not wanted:
        return 0.0
    present = sum(term in counts for term in wanted) / len(wanted)
    return 0.7 * present + 0.3 * min(sum(counts[term] for term in wanted) / len(wanted), 1)


def is_relevant(passage: Passage, grade: float, best_score: float, min_grade: float) -> bool:
    if grade >= ALL_WORDS:  # the reranker can miss one fitting sentence at the end of a passage on other things
        return True
    if passage.score < best_score - BEHIND_THE_BEST:
        return False
    return passage.score >= SURELY_RELEVANT or (grade >= min_grade and passage.score > SURELY_IRRELEVANT)
