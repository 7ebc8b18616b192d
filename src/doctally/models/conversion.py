"""Turn a built-in transformer into one with 8-bit weights for ONNX Runtime, once."""

from pathlib import Path

from doctally.events import Event, OnEvent
from doctally.models import full
from doctally.models.cache import cache_folder, make_once
from doctally.models.download import hub_model
from doctally.models.pins import PINS, READER, RERANKER

CONVERSION = 2  # raise it when the graph changes


def converted_folder(name: str) -> Path:
    return cache_folder("converted") / f"{name.rpartition('/')[2]}-{PINS[name].revision[:8]}-{CONVERSION}"


def convert(name: str, on_event: OnEvent) -> Path:
    """The download is checked before it is converted, and is not needed after that."""
    converted = converted_folder(name)
    if not converted.is_dir():
        downloaded = hub_model(name, on_event)
        on_event(Event(f"Preparing {name.rpartition('/')[2]} for its first use"))
        make_once(converted, lambda folder: _convert(name, downloaded, folder))
    return converted


def _convert(name: str, downloaded: Path, converted: Path) -> None:
    from doctally.models.graph import write_graph

    if name == READER:
        model, tokenizer = full.question_answerer(downloaded)
    else:
        load = full.cross_encoder if name == RERANKER else full.sentence_transformer
        loaded = load(downloaded, "cpu")
        model, tokenizer = loaded.transformers_model, loaded.tokenizer
    tokenizer.save_pretrained(converted)
    write_graph(model, converted / "model.onnx")
