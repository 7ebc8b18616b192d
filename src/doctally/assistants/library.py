"""A library that is only read."""

import shlex
from collections.abc import Sequence

from doctally.errors import DoctallyError
from doctally.events import OnEvent, ignore
from doctally.library import Library
from doctally.settings import Settings
from doctally.store import database, schema
from doctally.store.folder import DATABASE
from doctally.store.records import Document
from doctally.store.sets import SetSummary
from doctally.text.words import first_few


class ReadOnlyLibrary(Library):
    """It refuses where a `Library` would create the folder, migrate it or read a document again.

    It has no language model, so a question stores no reply and no set.
    """

    def __init__(self, settings: Settings) -> None:
        home = settings.home.resolve()
        self._how_to_update = f"Ask the user to run this once: doctally sets --home {shlex.quote(str(home))}"
        with database.explained(home):
            if not (home / DATABASE).is_file():
                raise DoctallyError(f"There is no library in {home}. Correct --home, or add a document first.")
            if 0 < database.stored_format(home) < len(schema.MIGRATIONS):
                raise DoctallyError(f"The library is from an earlier release of Doctally. {self._how_to_update}")
            if not database.stored_format(home):
                raise database.lost(home)
        super().__init__(home, settings.model_copy(update={"llm": None, "searxng_url": None}))

    def sets_at(self, name: str, block: int) -> list[SetSummary]:
        """Those with a record that starts at this block, and then those with one that reaches over it."""
        starting, around = [], []
        summaries = self.sets([name])
        with self._opened([one.document for one in summaries[:1]], ignore) as corpus:
            for summary in summaries:
                opened = corpus.set_with_id(summary.id)
                places = [place for record in (opened[1].records if opened else []) for place in record.places]
                if any(place.block == block for place in places):
                    starting.append(summary)
                elif any(place.block < block < place.until for place in places):
                    around.append(summary)
        return starting + around

    def _bring_up_to_date(self, documents: Sequence[Document], on_event: OnEvent) -> None:
        """A document that only lacks its vectors is used as it is, as the pages do while they make them."""
        if other := next((one for one in documents if one.embedder not in ("", self._settings.embedder)), None):
            raise DoctallyError(
                f"{other.name} was indexed with the embedder {other.embedder}, and this server has "
                f"{self._settings.embedder}. Ask the user to give it the same DOCTALLY_EMBEDDER as the app. "
                f"If it has that already: {self._how_to_update}"
            )
        without_records = self._store.without_records()
        if outdated := [one.name for one in documents if self._must_be_read_again(one) or one.id in without_records]:
            raise DoctallyError(f"An earlier release of Doctally read {first_few(outdated, 3)}. {self._how_to_update}")
