"""A table's row as a quote. Of a wide one, only the cells that bear on the question."""

from collections import Counter
from collections.abc import Sequence

from doctally.text.terms import terms

NARROW = 4  # cells; such a row is quoted whole
TELLING = 2  # headers; a word that more of them have points to none


def row_in_brief(headers: Sequence[str], cells: Sequence[str], question: str, answer: str = "") -> str:
    """Quote the cells that name the row, that the question speaks of, or that answer it. "…" marks each gap."""
    filled = [(header, cell) for header, cell in zip(headers, cells) if cell]
    in_headers = Counter(term for header in headers for term in set(terms(header)))
    asked = {term for term in terms(question) if in_headers[term] <= TELLING}
    bearing = {
        at
        for at, (header, cell) in enumerate(filled)
        if not asked.isdisjoint(terms(f"{header} {cell}")) or (answer and (answer in cell or cell in answer))
    }
    naming = next((at for at, (_, cell) in enumerate(filled) if sum(map(str.isalpha, cell)) > 2), 0)
    kept = bearing | {0, naming} if len(filled) > NARROW and bearing - {0, naming} else set(range(len(filled)))
    said = [
        (f"{header}: {cell}" if header else cell) if at in kept else "…" for at, (header, cell) in enumerate(filled)
    ]
    return "; ".join(text for at, text in enumerate(said) if at in kept or at - 1 in kept)
