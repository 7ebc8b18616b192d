"""The words by which people speak of whole documents."""

from doctally.text.lexicon import FILE_WORDS
from doctally.text.terms import DOCUMENT_NOUNS, terms

FILE_NOUNS = frozenset(terms(FILE_WORDS))
FILE_KINDS = frozenset(DOCUMENT_NOUNS).union(
    terms("""policy lease letter memo statement receipt resume tender quote quotation proposal meeting form certificate
        order review handbook newsletter presentation spreadsheet""")
)
BILLS = frozenset(terms("invoice receipt bill timesheet payslip"))
_SYNONYMS = [terms(words) for words in ("meeting minutes", "contract agreement", "cv resume", "quote quotation")]
SAME_KIND = {kind: next((same for same in _SYNONYMS if kind in same), [kind]) for kind in FILE_KINDS}


def kinds_in(identity: str) -> set[str]:
    """Return the kinds of document that these terms name, with their synonyms."""
    return {same for kind in FILE_KINDS.intersection(identity.split()) for same in SAME_KIND[kind]}
