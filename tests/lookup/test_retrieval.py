import math

import pytest
from conftest import library_of
from hypothesis import given, settings
from hypothesis import strategies as st

from doctally.indexing.chunks import Chunk, Sentence, chunk_blocks
from doctally.lookup.grading import is_relevant, keyword_grade
from doctally.lookup.hybrid import Passage, fuse, spread, without_duplicates
from doctally.lookup.keyword import KeywordSearch
from doctally.reading.blocks import Block
from doctally.reading.tree import build_tree
from doctally.text.words import keywords, sentence_ranges


def passage(text, document=1):
    return Passage(Chunk("", [Sentence(0, 0, len(text), text)], document=document), 0)


def test_bm25_finds_a_word_in_one_of_two_chunks_and_nothing_else(tmp_path):
    with library_of({"a.txt": "Table 3 is 4.2 C", "b.txt": "tables"}, tmp_path) as library, library._snapshot() as both:
        search, first = KeywordSearch(both), KeywordSearch(both.narrowed([both.documents[1]]))
        assert search.best(keywords("4.2"), 5) == [1]
        assert search.best(keywords("table"), 5) == [2, 1]
        assert search.best(keywords("chair"), 5) == []
        assert search.idf("tabl") > 0
        assert (first.best(keywords("table"), 5), first.idf("tabl")) == ([1], pytest.approx(math.log(4 / 3)))


def test_fusion_follows_the_weights():
    assert fuse([([1, 2], 0.8), ([2, 1], 0.2)]) == [1, 2]
    assert fuse([([1, 2], 0.4), ([2, 1], 0.6)]) == [2, 1]


def test_the_same_words_with_other_figures_are_no_duplicate():
    text = "The annual fee for members of the rowing club who live in the town is {} pounds{}"
    first, again, other = (
        passage(text.format(40, "")),
        passage(text.format(40, " only")),
        passage(text.format(55, "")),
    )
    assert without_duplicates([first, again, other]) == [first, other]


def test_no_document_crowds_out_the_others():
    ranked = [passage("a", 1), passage("b", 1), passage("c", 1), passage("d", 2)]
    assert [p.chunk.text for p in spread(dict(zip(ranked, (4, 3, 2, 1))), 3)] == ["a", "d", "b"]
    assert [p.chunk.text for p in spread(dict(zip(ranked, (4, 3, 2, -9))), 3)] == ["a", "b", "c"]


def test_the_keyword_grade():
    assert keyword_grade("the budget of the bridge", "Its budget is small.") == pytest.approx(0.5)
    assert keyword_grade("the budget of the bridge", "Nothing of the kind.") == 0


def test_a_passage_with_every_keyword_is_relevant_whatever_the_reranker_says():
    scorned = Passage(passage("text").chunk, -11)
    assert is_relevant(scorned, 1, 2, 0.25) and not is_relevant(scorned, 0.5, 2, 0.25)


def test_sentences_do_not_end_at_abbreviations():
    text = "1. Dr. J. Smith paid $4.50 to Acme Inc. Europe. Was it enough? Yes."
    expected = ["1. Dr. J. Smith paid $4.50 to Acme Inc. Europe.", "Was it enough?", "Yes."]
    assert [text[start:end] for start, end in sentence_ranges(text)] == expected


WORDS = st.sampled_from(["river", "Bridge.", "1,204.50", "x9-q7-" * 40, "東京都の人口", "antidisestablishment"])


@settings(max_examples=40)
@given(st.lists(st.tuples(st.integers(0, 3), st.lists(WORDS, min_size=1, max_size=30), st.integers(1, 12)), max_size=9))
def test_chunks_fit_the_embedder_and_lose_nothing(models, parts):
    blocks = [Block("heading" if level else "paragraph", " ".join(words * n), level=level) for level, words, n in parts]
    embedder = models.embedder
    chunks = chunk_blocks(build_tree(blocks), embedder.count_tokens, embedder.token_limit)
    assert all(tokens <= embedder.token_limit for tokens in embedder.count_tokens([c.text for c in chunks]))
    quoted = "".join(blocks[s.block].text[s.start : s.end] for chunk in chunks for s in chunk.sentences)
    assert quoted.replace(" ", "") == "".join(block.text for block in blocks).replace(" ", "")
