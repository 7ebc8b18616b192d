"""Which rows of a table are records, in any format."""

from doctally.reading.rows import Values, table_blocks


def values(*texts, **more):
    return Values(list(texts), [False] * len(texts), **more)


def test_a_cell_merged_downwards_is_marked_in_each_row_but_its_first():
    rows = [values("Site", "Grant"), values("Leeds", "$900"), values("York", "$900", merged_up=[False, True])]
    assert [block.merged for block in table_blocks(rows, 1)] == [[], [], [1]]
