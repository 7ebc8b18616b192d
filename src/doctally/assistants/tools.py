"""The tools. Their docstrings and the descriptions of their arguments are all that an assistant knows of them."""

import threading
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace
from typing import Annotated

from pydantic import Field

from doctally.assistants.answers import result_of
from doctally.assistants.blocks import blocks_from, first_on
from doctally.assistants.library import ReadOnlyLibrary
from doctally.assistants.paging import continuation, page_of
from doctally.assistants.results import Blocks, DocumentEntry, Documents, Passages, Result, Sets
from doctally.errors import DoctallyError
from doctally.settings import Settings
from doctally.store.sets import SetSummary
from doctally.tally import WrittenPlan
from doctally.text.terms import terms
from doctally.text.words import first_few, printable, shortened

PASSAGES = 40  # that a search ranks
TITLE, EXAMPLE, COLUMNS = 300, 80, 4000  # characters, at most

Names = Annotated[list[str] | None, Field(description="Only these documents, by their names. Default: all.")]
Collection = Annotated[str | None, Field(description="Only the documents of this collection.")]
Offset = Annotated[int, Field(ge=0, description="Where the page starts: the next_offset of the page before.")]
TableOffset = Annotated[int, Field(ge=0, description="The same for the rows of the table.")]
PageSize = Annotated[int, Field(ge=1, le=1000, description="At most so many on a page. It never changes a count.")]
NamesOnly = Annotated[bool, Field(description="Items without fields and evidence, so that many more fit a page.")]


class Tools:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._opened: ReadOnlyLibrary | None = None
        self._opening = threading.Lock()

    @property
    def _library(self) -> ReadOnlyLibrary:
        """It is opened by the first call, so that the assistant gets to hear why that fails, and may try again."""
        with self._opening:
            self._opened = self._opened or ReadOnlyLibrary(self._settings)
            return self._opened

    def close(self) -> None:
        if self._opened:
            self._opened.close()

    def list_documents(self, collection: Collection = None, offset: Offset = 0, page_size: PageSize = 200) -> Documents:
        """List the user's documents, with their sizes and collections. The other tools take these names."""
        chosen, homes = self._scope(None, collection), defaultdict(list)
        for one in self._library.collections.all():
            for name in one.documents:
                homes[name].append(one.name)
        found = [one for one in self._library.documents() if chosen is None or one.name in chosen]
        entries = (
            DocumentEntry(
                name=one.name, pages=one.pages, summary=shortened(one.summary, TITLE), collections=homes[one.name]
            )
            for one in found[offset:]
        )
        page = page_of(entries, page_size)
        next_offset, note = continuation(offset, len(page), len(found), "documents")
        return Documents(total=len(found), next_offset=next_offset, note=note, documents=page)

    def ask(
        self,
        question: Annotated[str, Field(description="One question in plain English, which stands alone.")],
        documents: Names = None,
        collection: Collection = None,
        reading: Annotated[str | None, Field(description="The id of one of the result's alternatives.")] = None,
        offset: Offset = 0,
        table_offset: TableOffset = 0,
        page_size: PageSize = 25,
        names_only: NamesOnly = False,
    ) -> Result:
        """Get a quick first answer to a question about a fact, a count, a list or a total, with its evidence.

        Small built-in models interpret the question, and often choose the wrong things to count. So check `counted`,
        `warnings` and the items against what the user means. Where they do not fit, change the result's `plan` and
        pass it to run_plan, or start from list_sets. `not_found` does not prove that the documents are silent: search.
        """
        answer = self._library.ask(question, self._scope(documents, collection), reading=reading)
        return result_of(answer, offset, table_offset, page_size, names_only)

    def search(
        self,
        query: Annotated[str, Field(description="A few words, or a question.")],
        documents: Names = None,
        collection: Collection = None,
        offset: Offset = 0,
        page_size: PageSize = 8,
    ) -> Passages:
        """Find the passages that fit a query best, by words and by meaning, each with its page and its block numbers.

        Use it for facts, and to find where something stands. It gives the nearest passages even if none is relevant,
        never all that are, and only one copy of a passage that several documents share. So never count its results.
        """
        found = self._library.search(query, self._scope(documents, collection), PASSAGES)
        page = page_of(found[offset:], page_size)
        next_offset, note = continuation(offset, len(page), len(found), "best passages")
        if unfinished := [one.name for one in self._library.documents() if one.lacks_vectors]:
            note = f"{note} Until indexing ends, only the query's own words are found in {first_few(unfinished, 3)}."
        return Passages(total=len(found), next_offset=next_offset, note=note.strip(), passages=page)

    def read(
        self,
        document: Annotated[str, Field(description="Its name.")],
        page: Annotated[int | None, Field(ge=1, description="Start at this page. The file's first is 1.")] = None,
        block: Annotated[int | None, Field(ge=0, description="Or start at this block. The first is 0.")] = None,
        character: Annotated[int, Field(ge=0, description="With block: the next_character of a cut one.")] = 0,
        headings_only: Annotated[bool, Field(description="Only headings and table headers, as an outline.")] = False,
        page_size: PageSize = 100,
    ) -> Blocks:
        """Read a document as numbered blocks with their pages: headings, paragraphs, list items and table rows.

        Use it to see how a document is laid out, to check evidence, and to look for items that a set has missed.
        """
        if page is not None and block is not None:
            raise DoctallyError("Give either a page or a block to start at.")
        blocks = self._library.read(document)
        start = first_on(page, blocks) if page else block or 0
        return blocks_from(printable(document), blocks, start, character, page_size, headings_only)

    def list_sets(
        self,
        documents: Names = None,
        collection: Collection = None,
        about: Annotated[
            str | None, Field(description="Only the sets with some of these words in their title, columns or examples.")
        ] = None,
        block: Annotated[
            int | None, Field(ge=0, description="With one document: only the sets that have a record at this block.")
        ] = None,
        offset: Offset = 0,
        page_size: PageSize = 30,
    ) -> Sets:
        """List the sets of records that can be counted, each with its id, title, columns, count and first names.

        A set is the rows of a table, the items of a list, headings of one style, the people that are named, and so on.
        Sets overlap, and a long document has hundreds; each document's most prominent come first. To find the right
        one, give `about`, or find one of the things with search or read and give its `block`.
        The set "the document itself" has one record, whose columns are the document's "Label: value" lines. To count
        or total like documents, such as invoices, put that set of each of them into one plan; give its title as
        `about` to list these first.
        """
        scope = self._scope(documents, collection)
        if block is None:
            found = _in_turns(self._library.sets(scope))
        elif scope and len(scope) == 1:
            found = self._library.sets_at(scope[0], block)
        else:
            raise DoctallyError("With block, name exactly one document in documents.")
        found = _about(about, found) if about else found
        page = page_of(map(_in_brief, found[offset:]), page_size)
        next_offset, note = continuation(offset, len(page), len(found), "sets")
        return Sets(total=len(found), next_offset=next_offset, note=note, sets=page)

    def run_plan(
        self,
        plan: WrittenPlan,
        offset: Offset = 0,
        table_offset: TableOffset = 0,
        page_size: PageSize = 25,
        names_only: NamesOnly = False,
    ) -> Result:
        """Count, list, filter, group, total or rank all records of some sets, exactly, with evidence for each item.

        Take the ids and column names from list_sets. Some plans:
        - See a set's records: {"sets": ["ID"]}
        - Count some: {"sets": ["ID"], "where": [{"column": "Amount", "op": ">", "value": "$500"}]}
        - Under a heading: {"sets": ["ID"], "where": [{"column": "@section", "op": "contains", "value": "North"}]}
        - Drop strays: {"sets": ["ID"], "where": [{"column": "@name", "value": ["Notes", "Index"], "negated": true}]}
        - Totals for each group: {"sets": ["ID"], "group_by": "Region", "compute": {"op": "sum", "column": "Amount"}}
        - Different values: {"sets": ["ID"], "name": "Supplier", "distinct": true}
        - The top three: {"sets": ["ID"], "order_by": "Amount", "descending": true, "limit": 3}
        - Each mention: {"sets": [{"id": "ID OF THE DOCUMENT ITSELF", "phrase": "Acme"}]}
        @text is a record's whole text, and @section the headings over it. Where the things are spread over several
        sets, list them all. Sets of one document may overlap, and "distinct": true then counts each name once.
        The figure is in `text`. A record that lacks a value is left out of it, and named in `warnings`.
        `complete` says only that every page could be read, and not that the set has found every such thing. To look
        for gaps, group by the column that you test, and compare the count with any that the document states.
        """
        return result_of(self._library.run(plan), offset, table_offset, page_size, names_only)

    def _scope(self, documents: list[str] | None, collection: str | None) -> list[str] | None:
        return self._library.collections.scope(documents or None, [collection] if collection else [])


def _in_turns(sets: Sequence[SetSummary]) -> list[SetSummary]:
    """Every document's first set, then every document's second, so that one document does not fill the first page."""
    seen, ranks = Counter[str](), {}
    for one in sets:
        seen[one.document] += 1
        ranks[one.id] = seen[one.document]
    return sorted(sets, key=lambda one: ranks[one.id])


def _about(words: str, sets: Sequence[SetSummary]) -> list[SetSummary]:
    """Those of that very title come first, and then those that have the most of the words."""
    wanted = set(terms(words))
    shared = {one.id: len(wanted & {*terms(" ".join([one.title, *one.columns, *one.examples]))}) for one in sets}
    return sorted((one for one in sets if shared[one.id]), key=lambda one: (one.title != words, -shared[one.id]))


def _in_brief(one: SetSummary) -> SetSummary:
    """A column's name is never cut, as a plan has to spell it."""
    columns = page_of(one.columns, len(one.columns), COLUMNS)
    further = len(one.columns) - len(columns)
    return replace(
        one,
        title=shortened(one.title, TITLE) + (f" (with {further} more columns than are listed)" if further else ""),
        columns=columns,
        examples=[shortened(name, EXAMPLE) for name in one.examples],
    )
