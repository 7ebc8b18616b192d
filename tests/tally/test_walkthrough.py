"""One question from text to number, in the steps of docs/architecture.md."""

from decimal import Decimal

from pdfs import flow, heading, read

from doctally.events import ignore
from doctally.ingest.preparing import prepare
from doctally.question import parse
from doctally.tally import answer_from, choose, plan_of, run
from doctally.workspace.workspace import Workspace

PROJECTS = {"Canal Bridge": ("Leeds", "$1.2M"), "Old Mill": ("York", "$90k"), "Tram Depot": ("Leeds", "$480k")}
QUESTION = "What is the total budget of the projects in Leeds?"


def test_one_question_from_text_to_number(tmp_path, models):
    lines = [(heading(name, 12), f"City: {city}", f"Budget: {budget}") for name, (city, budget) in PROJECTS.items()]
    path = flow(tmp_path / "plan.pdf", heading("Projects"), *(line for project in lines for line in project))

    reading = read(path)
    assert [block.kind for block in reading.blocks[:4]] == ["heading", "heading", "field", "field"]

    index, records = prepare(reading, "", models, ignore)
    assert any("contains_locations" in chunk.tags for chunk in index.chunks)

    projects = next(found for found in records.sets if [record.name for record in found.records] == list(PROJECTS))
    assert projects.records[0].fields == {"City": "Leeds", "Budget": "$1.2M"}
    assert projects.columns["Budget"].kind == "amount"

    question = parse(QUESTION).tally
    assert (question.head, question.aggregate.operation) == ("project", "total")

    with Workspace(tmp_path / "library") as library:
        library.add(path)  # the three steps above, and the store
        with library.corpus() as corpus:
            plan = plan_of(question, [choice.best for choice in choose(question, corpus, ignore)])
            assert [(test.column, test.values) for test in plan.where] == [("City", ("Leeds",))]
            assert (plan.compute.op, plan.compute.column) == ("sum", "Budget")

            result = run(plan, corpus)
            assert [row.name for row in result.rows] == ["Canal Bridge", "Tram Depot"]
            assert result.figure == [(Decimal(1_680_000), "$")]

            answer = answer_from(result)
        assert answer.headline.line == "Total budget: $1,680,000"
        assert library.ask(QUESTION).text == answer.text
