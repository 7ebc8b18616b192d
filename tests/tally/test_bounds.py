"""A bound or a sum goes by what the amounts mean: their currency, their period, and how they are written."""

import pytest
from conftest import codes


@pytest.fixture
def sheet(library, tmp_path):
    """Adds a table, and gives the id of its rows."""

    def sheet(text):
        (path := tmp_path / "sheet.csv").write_text(text, encoding="utf-8")
        library.add(path)
        return next(found.id for found in library.sets() if found.title.startswith("rows"))

    return sheet


def test_money_in_a_follow_up_is_compared_with_the_column_of_money(library, sheet):
    sheet("Order,Region,Quantity,Amount\nA1,North,3,7000\nA2,North,9,200\nA3,South,1,9000\nA4,East,2,10")
    north = library.ask("Which orders are in the North?")
    answer = library.ask("Which of those were over $5,000?", history=[north])
    assert ([item.name for item in answer.items], "Amount above" in answer.counted) == (["A1"], True)


def test_monthly_and_yearly_fees_are_never_added_or_compared_in_silence(library, sheet):
    rows = sheet('Contract,Fee\nAlpine,"$48,000 per year"\nBorealis,"$7,500 per month"\nCirrus,"$2,000 per annum"')
    total = library.run({"sets": [rows], "compute": {"op": "sum", "column": "Fee"}})
    assert (total.headline.figure, codes(total)) == ("$50,000 per year and $7,500 per month", ["mixed_units"])
    assert codes(library.run({"sets": [rows], "where": [{"column": "Fee", "op": ">", "value": "$9"}]})) == [
        "mixed_units"
    ]


@pytest.mark.parametrize("bound", ["1.000 €", "1,000", "1000", "999,50 €", "999.50"])
def test_a_bound_may_be_written_as_the_column_is_or_in_english(library, sheet, bound):
    rows = sheet("Posten;Ausgaben\nMiete;2.418,88 €\nPorto;12,50 €\nStrom;310,00 €")
    assert library.run({"sets": [rows], "where": [{"column": "Ausgaben", "op": ">", "value": bound}]}).count == 1


def test_values_are_kept_by_how_many_records_have_them(library, sheet):
    rows = sheet("Order,Customer\nA1,Ash\nA2,Birch\nA3,Ash\nA4,Cedar\nA5,Birch\nA6,Ash")
    plan = {"sets": [rows], "name": "Customer", "distinct": True, "occurs": {"op": ">=", "value": 2}}
    assert [item.name for item in library.run(plan).items] == ["Ash", "Birch"]


def test_a_total_is_also_given_in_the_scale_of_its_table(library, sheet):
    rows = sheet('Clinic,Budget ($ thousand)\nNorth,"1,200"\nSouth,350\nEast,40')
    total = library.run({"sets": [rows], "compute": {"op": "sum", "column": "Budget ($ thousand)"}})
    assert (total.headline.figure, total.headline.after) == ("$1,590,000", " (1,590 thousand)")
    for bound, count in [("300", 2), ("$300,000", 2), ("$1 million", 1), ("1,000", 1), ("5k", 3)]:
        where = [{"column": "Budget ($ thousand)", "op": ">", "value": bound}]
        assert library.run({"sets": [rows], "where": where}).count == count


@pytest.mark.parametrize("name", ["Lighthouse", "the lighthouse"])
def test_a_name_among_numbered_ones_is_still_a_value(library, sheet, name):
    sheet("Project,Budget\n" + "".join(f"Road {n},{70 * n}\n" for n in range(1, 9)) + "Lighthouse,7700")
    assert "7700" in library.ask(f"What is the budget of {name}?").text.partition("\n")[0].replace(",", "")
