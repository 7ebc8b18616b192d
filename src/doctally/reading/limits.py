"""Refuse a file that is longer than DOCTALLY_MAX_PAGES allows, whatever it is measured in."""

from doctally.errors import DoctallyError

CHARACTERS_A_PAGE = 3000  # in formats without pages
CELLS_A_PAGE = 200


def check_pages(count: int, max_pages: int, unit: str = "pages") -> None:
    if count > max_pages:
        raise DoctallyError(f"it has {count:,} {unit}, and the limit is {max_pages:,} (DOCTALLY_MAX_PAGES)")


def check_length(characters: int, max_pages: int) -> None:
    if (pages := pages_for(characters)) > max_pages:
        raise DoctallyError(f"it would fill {pages:,} pages, and the limit is {max_pages:,} (DOCTALLY_MAX_PAGES)")


def check_cells(count: int, max_pages: int) -> None:
    if count > max_pages * CELLS_A_PAGE:
        limit = f"{max_pages * CELLS_A_PAGE:,}, or {CELLS_A_PAGE} for each page (DOCTALLY_MAX_PAGES)"
        raise DoctallyError(f"it has {count:,} cells, and the limit is {limit}")


def pages_for(characters: int) -> int:
    """Return how many pages a text of this length would fill."""
    return -(-characters // CHARACTERS_A_PAGE)
