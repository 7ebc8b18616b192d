"""Haystack's hybrid extractive pipeline with Doctally's three models, in the shape that the scorer takes.

Its parts keep their defaults, except that the reader gets four passages and not ten, which makes it faster.
"""

import os
from types import SimpleNamespace

os.environ["HAYSTACK_TELEMETRY_ENABLED"] = "False"  # it is read on import

from haystack import Pipeline
from haystack.components.converters import PyPDFToDocument
from haystack.components.joiners import DocumentJoiner
from haystack.components.preprocessors import DocumentSplitter
from haystack.components.retrievers import InMemoryBM25Retriever, InMemoryEmbeddingRetriever
from haystack.components.writers import DocumentWriter
from haystack.document_stores.in_memory import InMemoryDocumentStore
from haystack_integrations.components.embedders.sentence_transformers import (
    SentenceTransformersDocumentEmbedder,
    SentenceTransformersTextEmbedder,
)
from haystack_integrations.components.rankers.sentence_transformers import SentenceTransformersSimilarityRanker
from haystack_integrations.components.readers.transformers import TransformersExtractiveReader

EMBEDDER = "sentence-transformers/all-MiniLM-L6-v2"
RERANKER = "cross-encoder/ms-marco-MiniLM-L6-v2"
READER = "deepset/roberta-base-squad2"


def pipeline(parts, links):
    built = Pipeline()
    for name, part in parts.items():
        built.add_component(name, part)
    for link in links:
        built.connect(*link.split(" > "))
    return built


class Library:
    def __init__(self, folder):
        store = InMemoryDocumentStore()
        self.indexing = pipeline(
            {
                "convert": PyPDFToDocument(),
                "split": DocumentSplitter(),
                "embed": SentenceTransformersDocumentEmbedder(model=EMBEDDER, progress_bar=False),
                "write": DocumentWriter(store),
            },
            ["convert > split", "split > embed", "embed > write"],
        )
        self.asking = pipeline(
            {
                "embed": SentenceTransformersTextEmbedder(model=EMBEDDER, progress_bar=False),
                "dense": InMemoryEmbeddingRetriever(store),
                "keyword": InMemoryBM25Retriever(store),
                "fuse": DocumentJoiner(join_mode="reciprocal_rank_fusion"),
                "rerank": SentenceTransformersSimilarityRanker(model=RERANKER, top_k=4),
                "read": TransformersExtractiveReader(model=READER),
            },
            [
                "embed.embedding > dense.query_embedding",
                "dense > fuse",
                "keyword > fuse",
                "fuse > rerank.documents",
                "rerank.documents > read.documents",
            ],
        )

    def __enter__(self):
        return self

    def __exit__(self, *_):
        pass

    def add(self, path):
        self.add_all([path])

    def add_all(self, paths):
        self.indexing.run({"sources": paths})

    def ask(self, question, documents, history):
        question = " ".join([*(earlier.question for earlier in history[-1:]), question])
        scope = documents and {"field": "meta.file_path", "operator": "in", "value": documents}
        found = self.asking.run({"text": question, "query": question, "filters": scope})["read"]["answers"]
        citations = [
            {"document": own.document.meta["file_path"], "page": own.meta["answer_page_number"], "quote": own.data}
            for own in found
            if own.data
        ]
        text = found[0].data if found else None  # None is "no answer"
        answer = {"status": "answered" if text else "not_found", "text": text or "", "citations": citations}
        answer |= {"count": None, "items": [], "warnings": []}
        return SimpleNamespace(question=question, to_dict=lambda: answer)
