"""What `doctally doctor` checks."""

from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass

from doctally.answering import search_the_web
from doctally.errors import DoctallyError
from doctally.events import ignore
from doctally.llm import LanguageModel, prompts, replies
from doctally.models.cache import cache_folder
from doctally.models.loading import Models
from doctally.settings import Settings
from doctally.store import database
from doctally.store.originals import Originals
from doctally.store.records import Document
from doctally.store.recovery import unowned
from doctally.store.store import Store
from doctally.text.words import first_few, plural


@dataclass(frozen=True)
class Check:
    subject: str
    finding: str
    fix: str = ""  # only where something is wrong


def checks(settings: Settings) -> Iterator[Check]:
    yield _built_in_models(settings)
    yield from _library(settings)
    yield from language_model(settings)
    yield _web_search(settings)


def _built_in_models(settings: Settings) -> Check:
    subject, models = "Built-in models", Models(settings, ignore)
    if missing := models.missing():
        fix = "Connect to the internet and add a document. Check DOCTALLY_EMBEDDER if you have set it."
        return Check(subject, f"Not downloaded yet: {', '.join(missing)}.", fix)
    try:
        models.load()
        models.embedder.embed_queries(["Does it run?"])
        models.reranker.score("Does it run?", ["It runs."])
    except Exception as error:
        fix = (
            f"Delete {cache_folder('converted').parents[1]} and the models in Hugging Face's cache, and add a document."
        )
        return Check(subject, f"They do not load ({str(error).strip().partition(chr(10))[0][:160]}).", fix)
    return Check(subject, "All are downloaded, and load.")


def _library(settings: Settings) -> Iterator[Check]:
    try:
        with closing(Store(settings.home, settings.embedder, settings.chroma_url)) as store:
            database.check(store.folder)
            with store.vectors(), store.connect() as db:  # which rebuilds the search index, if it is lost or damaged
                documents, strays = store.documents(), unowned(db, store.originals)
    except database.LostDatabaseError as error:
        finding, _, fix = str(error).partition(" Its documents are safe. ")
        yield Check("Library", finding, fix)
        return
    except DoctallyError as error:
        fix = "Start the server." if "Chroma server" in str(error) else "Check the folder's permissions and free space."
        yield Check("Library", str(error), fix)
        return
    yield Check("Library", f"{plural(len(documents), 'document')} in {store.folder}, with a sound search index.")
    if strays:
        names = first_few([store.originals.name_of(original) or original for original in strays])
        yield Check(
            "Library", f"The database lacks {plural(len(strays), 'document')}: {names}.", "Run `doctally rebuild`."
        )
    for document in documents:
        if fault := _fault_of_copies(document, store.originals):
            yield Check("Library", f"The copy of {document.name} is {fault}.", "Add the file again, which restores it.")


def _fault_of_copies(document: Document, originals: Originals) -> str | None:
    if fault := originals.reading_fault(document):
        return fault
    if document.is_locked and not originals.is_intact(document.original):
        return "damaged" if originals.as_added(document.original).is_file() else "missing"
    return None


def language_model(settings: Settings) -> Iterator[Check]:
    """It is asked one fixed question, and gets nothing of the user's."""
    subject = "Language model"
    if not settings.llm:
        yield Check(subject, "None is set, so the built-in reader answers. DOCTALLY_LLM sets one.")
        return
    model = LanguageModel(settings, ignore)
    if model.decide(prompts.understand("How many projects are there?", [], "1 document: plan.pdf"), replies.Understood):
        speed = f"answers in {model.calls[0]['seconds']:.1f} s, with a context of {model.connection.context:,} tokens"
        yield Check(subject, f"{model.endpoint.name} {speed}. {model.endpoint.privacy}")
    for _, failure in model.failures:
        yield Check(
            subject, f"{model.endpoint.name} failed: {failure.cause}.", failure.advice or "See the server's log."
        )


def _web_search(settings: Settings) -> Check:
    if not settings.searxng_url:
        return Check("Web search", "Off. DOCTALLY_SEARXNG_URL turns it on.")
    try:
        return Check(
            "Web search",
            f"A search for “weather” gave {plural(len(search_the_web('weather', settings.searxng_url)), 'result')}.",
        )
    except DoctallyError as error:
        finding, _, fix = str(error).partition(". ")
        return Check("Web search", f"{finding}.", fix)
