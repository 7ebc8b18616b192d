"""The pieces of text that a language model is given, and the values that are taken from its reply."""

import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from doctally.llm.budget import most_tokens
from doctally.llm.pieces import pieces_of
from doctally.llm.replies import Named
from doctally.llm.sightings import sighting_of
from doctally.reading.blocks import Block
from doctally.records import Tree


@pytest.mark.parametrize(
    ("text", "value", "found"),
    [
        ("Depot costs -€1.2 million", "1.2", "-€1.2 million"),
        ("Depot costs $7,500 per month.", "$7,500", "$7,500 per month"),
        ("Depot is run by Quilty L.L.C. now", "Quilty LLC", "Quilty L.L.C"),
        ("Depot costs $150", "15", None),
        ("Depot costs 1.5", "15", None),
        ("Depot costs 12.5", "5", None),
        ("Depot is led by Annabel", "Ann", None),
        ("Depot is led by ANN  LEE.", "Ann Lee", "ANN  LEE"),
    ],
)
def test_a_value_is_the_pages_own_and_whole(text, value, found):
    named = Named(block=0, name="Depot", values=[{"field": "X", "block": 0, "text": value}])
    assert sighting_of(named, ["x"], Tree([Block("paragraph", text)])).record.fields.get("x") == found


@given(
    st.lists(st.tuples(st.sampled_from(["heading", "paragraph"]), st.integers(1, 150)), min_size=1),
    st.integers(200, 900),
)
def test_pieces_fit_their_room_and_lose_no_word(shapes, room):
    class Corpus:
        def blocks(self, _):
            texts = (" ".join(f"w{at}x{n}" for n in range(size)) for at, (_, size) in enumerate(shapes))
            return [Block(kind, text, level=1) for (kind, _), text in zip(shapes, texts)]

    pieces = [piece.text for piece in pieces_of(1, Corpus(), room)]
    assert all(most_tokens(text) <= room for text in pieces)
    assert re.findall(r"w\d+x\d+", " ".join(pieces)) == " ".join(b.text for b in Corpus().blocks(1)).split()
