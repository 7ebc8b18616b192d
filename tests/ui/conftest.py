"""One browser and one server for all these tests, as starting them and loading the models is most of a test's cost."""

import pytest
from browsers import CHROMIUM, chromium, serving

from doctally.store.chats import chats
from doctally.workspace import preferences
from doctally.workspace.workspace import Workspace


@pytest.fixture(scope="package")
def browser(tmp_path_factory):
    """It ends with this folder's tests, because Playwright occupies the thread's event loop."""
    if not CHROMIUM:
        pytest.skip("No chromium on PATH: install it to run the browser tests")
    with chromium(tmp_path_factory.mktemp("profile")) as browser:
        yield browser


@pytest.fixture(scope="package")
def shared_app(browser, tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("STREAMLIT_SERVER_DISCONNECTED_SESSION_TTL", "0")  # instead of two minutes
        with serving(tmp_path_factory.mktemp("served"), browser) as app:
            yield app


@pytest.fixture
def workspace(shared_app):
    """The server's library, which each test finds empty. A test must leave no question about an upload open."""
    with Workspace(shared_app.home) as workspace:
        yield workspace
        preferences.file_for(shared_app.home).unlink(missing_ok=True)
        with workspace.transaction() as db:
            saved = chats(db)
        for chat in saved:
            workspace.delete_chat(chat.id)
        for name in workspace.tables.names():
            workspace.tables.remove(name)
        for collection in workspace.collections.all():
            workspace.collections.remove(collection.name)
        for document in workspace.documents():
            workspace.remove(document.name)


@pytest.fixture
def app(shared_app, workspace):
    yield shared_app
    shared_app.close_pages()
