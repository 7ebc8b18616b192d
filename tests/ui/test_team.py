"""For a team: a password, and the vectors on a Chroma server."""

import shutil

import chromadb
import pytest
from browsers import free_port
from pdfs import flow
from stores import ChromaServer

from doctally import DoctallyError, Library


def test_another_host_than_localhost_needs_a_password(run, home):
    code, _, err = run("serve", "--host", "0.0.0.0", "--home", home)
    assert (code, "Set DOCTALLY_PASSWORD" in err) == (1, True)


@pytest.fixture
def chroma(tmp_path):
    server = ChromaServer(tmp_path / "server")
    server.start()
    yield server
    server.stop()


def places(library):
    """It finds its chunks by their tags in Chroma."""
    return sorted(item.name for item in library.ask("List all locations").items)


def visit(folder, city):
    return flow(folder / f"{city}.pdf", f"Location: {city}")


def test_libraries_share_a_server_and_move_to_it_and_back(chroma, home, tmp_path):
    with Library(home) as library:
        library.add(visit(tmp_path, "Leeds"))
    with Library(home, chroma.settings) as library, Library(tmp_path / "other", chroma.settings) as other:
        library.add(visit(tmp_path, "Paris"))
        other.add(visit(tmp_path, "Tokyo"))
        assert (places(library), places(other)) == (["Leeds", "Paris"], ["Tokyo"])
        assert "Paris" in library.ask("What is the location?", ["Paris.pdf"]).text
        library.remove("Leeds.pdf")
    assert not (home / "chroma").exists()
    assert not (tmp_path / "other" / "chroma").exists()
    with Library(home) as library:
        assert places(library) == ["Paris"]


@pytest.mark.parametrize("loses_its_data", [False, True])
def test_a_server_that_goes_away_and_comes_back_costs_nothing(chroma, home, tmp_path, loses_its_data):
    with Library(home, chroma.settings) as library:
        library.add(visit(tmp_path, "Leeds"))
        assert places(library) == ["Leeds"]
        chroma.stop()
        with pytest.raises(DoctallyError, match=r"Chroma server at .* does not answer"):
            places(library)
        if loses_its_data:
            shutil.rmtree(chroma.folder)
        else:
            library.add(visit(tmp_path, "Paris"))
        chroma.start()
        assert places(library) == (["Leeds"] if loses_its_data else ["Leeds", "Paris"])


def test_a_server_on_this_machine_is_reached_without_the_proxy(chroma, home, tmp_path, monkeypatch):
    for name in ("HTTP_PROXY", "http_proxy", "ALL_PROXY", "all_proxy"):
        monkeypatch.setenv(name, f"http://127.0.0.1:{free_port()}")  # where nothing listens
    for name in ("NO_PROXY", "no_proxy"):
        monkeypatch.delenv(name, raising=False)
    with Library(home, chroma.settings) as library:
        library.add(visit(tmp_path, "Leeds"))
        assert places(library) == ["Leeds"]


def test_a_moved_library_leaves_no_vectors_behind_and_a_copy_spares_the_originals(chroma, home, tmp_path):
    def collections_after_asking(folder):
        with Library(folder, chroma.settings) as library:
            assert places(library) == ["Leeds"]
        with chromadb.HttpClient("127.0.0.1", chroma.port) as client:
            return client.count_collections()

    with Library(home, chroma.settings) as library:
        library.add(visit(tmp_path, "Leeds"))
    assert collections_after_asking(moved := home.rename(tmp_path / "moved")) == 1
    assert collections_after_asking(shutil.copytree(moved, tmp_path / "copy")) == 2
