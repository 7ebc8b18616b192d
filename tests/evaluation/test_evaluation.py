import json

import pytest
from hypothesis import given
from hypothesis import strategies as st
from scripted import Reply

from doctally import Answer, Settings
from doctally.answer import Item
from doctally.evaluation.figures import figures
from doctally.evaluation.marks import item_f1, mark
from doctally.evaluation.questions import Labelled
from doctally.evaluation.trials import Trial, library_for
from doctally.events import ignore

FACT = {"kind": "fact", "question": "What is the hotel limit in Paris?", "answers": ["190"]}


def write(path, *lines, encoding="utf-8"):
    path.write_text("\r\n".join(line if isinstance(line, str) else json.dumps(line) for line in lines), encoding)
    return path


def test_the_samples_are_evaluated_without_touching_the_library(run, home):
    code, out, _ = run("evaluate", "--json", "--home", home)
    report = json.loads(out)
    values = {name: figure["value"] for name, figure in report["figures"].items()}
    assert code == 0 and list(home.rglob("*")) == [home / "scratch"] and len(report["questions"]) == 20
    assert values["accuracy"] >= 0.9 and values["page_hit"] == 1
    assert values["first_try_success"] < values["after_repair_success"] and values["repair_gain_per_s"] > 0


def test_the_copies_for_an_evaluation_are_made_inside_the_library(home, tmp_path):
    (tmp_path / "note.txt").write_text("The gate is green.")
    with library_for([], tmp_path, Settings(home=home), ignore):
        assert [path.read_text() for path in home.glob("scratch/*/originals/*")] == ["The gate is green."]


def test_own_questions_are_put_to_the_library(run, samples_home, tmp_path):
    wrong = FACT | {"id": "mislabelled", "answers": [7]}
    questions = write(tmp_path / "mine.jsonl", FACT, "", wrong, encoding="utf-16")
    code, out, _ = run("evaluate", questions, "--home", samples_home)
    assert code == 0 and ["fact", "0.50", "2"] in [line.split()[:3] for line in out.splitlines()]
    assert "mislabelled: What is the hotel limit in Paris? -> €190\n    Expected: 7\n" in out
    assert "language model" not in out


def test_the_answer_is_judged_and_not_its_quote(samples):
    answer = samples.ask(FACT["question"])
    assert "€60" in answer.text
    assert [mark(Labelled(**FACT | {"answers": [label]}), answer) for label in ("€190", "€60")] == [1, 0]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("€190\n\n“Hotel: €190\nMeals: €60” (under “Limits”)", 0),
        ("Hotel? €190\n“Hotel: €190; Meals: €60”\n\nTaxi? €5\n“Taxi: €5”", 0),
        ("Hotel? €190\n“Hotel: €190”\n\nMeals? €60\n“Meals: €60”", 1),
        ("“Meals” are paid up to “€60”", 1),
    ],
)
def test_no_form_of_quote_earns_the_mark(text, expected):
    assert mark(Labelled(**FACT | {"answers": ["€60"]}), Answer("answered", text)) == expected


def test_an_evaluation_with_the_model_down_says_so_first(run, server, samples_home, tmp_path, monkeypatch):
    monkeypatch.setenv("DOCTALLY_LLM", "ollama:tiny")
    monkeypatch.setenv("DOCTALLY_LLM_URL", server.url)
    server.script["answer"] = Reply(status=404)
    command = "evaluate", write(tmp_path / "mine.jsonl", FACT), "--home", samples_home
    warning = json.loads(run(*command, "--json")[1])["warning"]
    assert "do not measure the language model: on 1 of 1 question" in warning and "ollama pull tiny" in warning
    assert run(*command)[1].startswith(warning)


def test_tuning_mends_a_threshold_that_declines_too_much(run, samples_home, tmp_path, monkeypatch):
    monkeypatch.setenv("DOCTALLY_MIN_CONFIDENCE", "1")
    unanswerable = {"kind": "unanswerable", "question": "What is the hotel limit in Madrid?"}
    reworded = {"kind": "fact", "question": "what is the food allowance in paris", "answers": ["60"]}  # never certain
    questions = write(tmp_path / "mine.jsonl", reworded, unanswerable)
    tuned = json.loads(run("evaluate", questions, "--tune", "--json", "--home", samples_home)[1])["tuned"]
    assert (tuned["accuracy_before"], tuned["accuracy_after"]) == (0.5, 1) and tuned["caution"]
    for name, value in tuned["settings"].items():
        monkeypatch.setenv(name, str(value))
    report = json.loads(run("evaluate", questions, "--json", "--home", samples_home)[1])
    assert report["figures"]["accuracy"]["value"] == 1


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("{oops", "line 2: Invalid JSON"),
        (FACT | {"kind": "riddle"}, 'line 2: "kind"'),
        (FACT | {"document": "a.pdf"}, '"document" should be "documents"'),
        (FACT | {"answers": []}, 'needs "answers"'),
        (FACT | {"documents": ["gone.pdf"]}, '"gone.pdf", which is not in the library'),
    ],
)
def test_a_bad_question_is_named(run, samples_home, tmp_path, line, cause):
    code, out, err = run("evaluate", write(tmp_path / "bad.jsonl", FACT, line), "--home", samples_home)
    assert (code, out) == (1, "") and cause in err


def test_marks():
    fact = Labelled(kind="fact", question="?", answers=["1 March", "5"])
    assert [mark(fact, Answer("answered", text)) for text in ("On 1 Mar.", "$5.00", "15", "x " * 200 + "5")] == [
        1,
        1,
        0,
        0,
    ]
    count = Labelled(kind="count", question="?", count=2, items=[["Kiel"], ["Hull"]])
    right, lucky = ([Item(name) for name in names] for names in (("Port of Kiel", "Hull"), ("Rome", "Oslo")))
    assert [mark(count, Answer("answered", "2", count=2, items=items)) for items in (right, lucky)] == [1, 0]


@given(st.sets(st.integers(0, 20)), st.sets(st.integers(0, 20), min_size=1))
def test_item_f1_is_that_of_the_sets(given, labelled):
    f1 = item_f1([f"Depot {n}" for n in given], [[f"Depot {n}"] for n in labelled])
    assert f1 == pytest.approx(2 * len(given & labelled) / (len(given) + len(labelled)))


def test_the_repair_measures():
    def trial(text, seconds=1.0, unrepaired=None):
        trace = {"signals": ["D5_information" if unrepaired else "D0_none"], "seconds": {"repair": 0.01}}
        answer = Answer("answered", text, trace=trace, searched_for="other words" if unrepaired else None)
        return Trial(Labelled(**FACT), [], answer, seconds, unrepaired)

    repaired = trial("190", 3, unrepaired=trial("wrong"))
    trials = [repaired, *[trial("190")] * 4, repaired, *[trial("190")] * 5, repaired]
    values = {name: figure.value for name, figure in figures(trials).items()}
    assert (values["first_try_success"], values["after_repair_success"]) == (0.75, 1)
    assert (values["drift_after_repair"], values["repair_gain_per_s"], values["repair_messages"]) == (0.5, 0.5, 0.25)
