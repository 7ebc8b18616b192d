"""What the Settings page saves, and how its fields are read and named."""

import json
import re
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

import doctally
from doctally import DoctallyError, Settings
from doctally.llm.endpoint import endpoint_of
from doctally.workspace import fields, preferences

SERVER = "http://models.example/v1"
CONNECTION = {"llm": "openai:a", "llm_url": SERVER, "llm_key": "sk-1"}
NUMBERS = [name for name in fields.TITLES if fields.range_of(name)]


@pytest.fixture
def save(home):
    return lambda *seen, **changes: preferences.save(Settings(home=home), *seen, **changes)


@pytest.fixture
def stored(home):
    return lambda: preferences.with_saved(Settings(home=home))


def key_of(settings):
    key = endpoint_of(settings).key
    return key and key.get_secret_value()


def test_saved_settings_yield_to_the_environment_and_stay_out_of_the_library(home, save, stored, monkeypatch):
    save(**CONNECTION, specific_k=7)
    settings, path = stored(), preferences.file_for(home)
    assert (settings.llm, key_of(settings), settings.specific_k) == ("openai:a", "sk-1", 7)
    assert (path.stat().st_mode & 0o077, home in path.parents) == (0, False)
    monkeypatch.setenv("DOCTALLY_LLM", "ollama:b")
    settings = stored()
    assert (settings.llm, settings.llm_url, settings.llm_key, settings.specific_k) == ("ollama:b", None, None, 7)


def test_what_another_version_saved_is_kept(home, save):
    save()
    preferences.file_for(home).write_text('{"from_another_version": 1, "general_k": 30}')
    settings = save(specific_k=7)
    assert (settings.specific_k, settings.general_k) == (7, 30)
    assert json.loads(preferences.file_for(home).read_text())["from_another_version"] == 1


def test_a_bad_saved_value_is_blamed_on_its_file(home, save, stored):
    save()
    preferences.file_for(home).write_text('{"general_k": 0}')
    with pytest.raises(DoctallyError, match=rf"“general_k” in .*{preferences.file_for(home).name}"):
        stored()


def test_a_key_in_the_environment_goes_to_no_server_that_was_typed(save, monkeypatch):
    for name in ("DOCTALLY_LLM_KEY", "OPENAI_API_KEY"):
        monkeypatch.setenv(name, f"from-{name}")
    assert key_of(save(llm="openai:a", llm_url=SERVER)) is None
    assert key_of(save(llm_url="http://127.0.0.1:8000")) is None
    assert key_of(save(llm="anthropic:a", llm_url=None)) is None
    assert key_of(save(llm="openai:a")) == "from-OPENAI_API_KEY"


def test_a_server_in_the_environment_serves_the_saved_model_with_its_own_key(save, stored, monkeypatch):
    save(**CONNECTION)
    monkeypatch.setenv("DOCTALLY_LLM_URL", "http://other.example")
    assert (stored().llm, stored().llm_url, key_of(stored())) == ("openai:a", "http://other.example", None)
    monkeypatch.setenv("DOCTALLY_LLM_KEY", "sk-2")
    assert key_of(stored()) == "sk-2"


@pytest.mark.parametrize(
    ("change", "key"),
    [
        ({"llm_url": f"{SERVER}/"}, "sk-1"),
        ({"llm_url": "http://models.example"}, "sk-1"),
        ({"llm": "openai:b"}, "sk-1"),
        ({"llm_url": "http://models.example:81/v1"}, None),
        ({"llm_url": None}, None),
        ({"llm_key": None}, None),
        ({"llm_url": "http://other.example", "llm_key": "sk-2"}, "sk-2"),
    ],
)
def test_a_saved_key_stays_with_its_server(save, stored, change, key):
    save(**CONNECTION)
    save(**change)
    assert key_of(stored()) == key


def test_a_key_is_not_saved_for_a_server_that_somebody_else_chose_meanwhile(save, stored):
    save(**CONNECTION)
    save(SERVER, llm_url="http://other.example")
    with pytest.raises(DoctallyError, match=r"meanwhile chosen openai:a at http://other\.example"):
        save(SERVER, llm_key="sk-2")
    assert key_of(stored()) is None
    assert save(SERVER, llm_context=4096).llm_context == 4096


def test_saves_at_the_same_moment_all_hold(save, stored):
    names = [name for name in NUMBERS if name.endswith("_k")] + ["max_pages", "max_file_mb", "llm_scan_limit"]
    for value in (2, 3, 4):
        with ThreadPoolExecutor(len(names)) as pool:
            list(pool.map(lambda name, value=value: save(**{name: value}), names))
        assert {getattr(stored(), name) for name in names} == {value}


@pytest.mark.parametrize(
    ("name", "typed", "refusal"),
    [
        ("llm_context", "1000", "“Context, in tokens” must be a whole number from 2,048 up."),
        ("max_retries", "1.5", "“Retries of a failed search” must be a whole number from 0 to 3."),
        ("min_grade", "0,5", "“Least keyword grade” must be a number from 0 to 1."),
        ("llm_timeout", "nan", "“Time-out, in seconds” must be a number above 0, up to 3,600."),
        ("llm_url", "localhost:1", "“Server”: write an address such as http://127.0.0.1:8080."),
    ],
)
def test_a_refusal_names_the_field_and_its_range(home, save, name, typed, refusal):
    with pytest.raises(DoctallyError) as raised:
        save(**{name: fields.value_of(name, typed)})
    assert fields.refusal(raised.value) == refusal
    assert not preferences.file_for(home).exists()


@given(st.sampled_from(NUMBERS), st.text("0123456789,.-e ", max_size=7) | st.integers(0, 9999).map("{:,}".format))
def test_a_typed_number_is_taken_as_it_is_or_refused(name, typed):
    try:
        value = fields.value_of(name, typed)
        taken = getattr(Settings(**({} if value is None else {name: value})), name)
    except DoctallyError as error:
        assert fields.refusal(error).startswith(f"“{fields.TITLES[name]}” must be")
    else:
        assert taken == (float(typed.replace(",", "")) if typed.strip() else Settings.model_fields[name].default)
        assert fields.value_of(name, fields.entry_of(name, taken)) == value


def test_the_page_names_a_field_unless_the_environment_decides():
    message = "Cannot read DOCTALLY_LLM.pdf or “DOCTALLY_LLM”: the limit is 5 (DOCTALLY_MAX_PAGES)."
    assert fields.in_page_words(message, set()) == (
        "Cannot read DOCTALLY_LLM.pdf or “DOCTALLY_LLM”: the limit is 5 (“Most pages in a file”). See Settings › Files."
    )
    assert fields.in_page_words(message, {"max_pages"}) == (
        f"{message} Whoever runs Doctally sets DOCTALLY_MAX_PAGES in the environment or in .env, and then restarts it."
    )


def test_every_variable_that_a_message_names_is_a_setting():
    source = "".join(path.read_text(encoding="utf-8") for path in Path(doctally.__file__).parent.rglob("*.py"))
    assert {name.lower() for name in re.findall(r"\bDOCTALLY_([A-Z_]+)", source)} <= set(Settings.model_fields)
