"""Write a BERT or a RoBERTa as a graph for ONNX Runtime, with 8-bit weights, which takes one text at a time.

torch's exporter needs ten seconds and more for each model, and its graph is slower: it masks padding that a single text
does not have, and computes tokens that nothing reads.
"""

from pathlib import Path
from typing import Any

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper

INPUTS = "input_ids", "token_type_ids"
WEIGHT_LIMIT = 64  # at 127, sums overflow on processors that lack VNNI
TABLE_LIMIT = 127
_RUNTIMES_OWN = "DynamicQuantizeMatMul", "FusedMatMul"  # operators that are not in the ONNX standard


class Graph:
    """Each method adds operators, and returns the name of their result, which has a row for each token."""

    def __init__(self) -> None:
        self._nodes: list[onnx.NodeProto] = []
        self._constants: list[TensorProto] = []

    def add(self, operator: str, *inputs: Any, **attributes: Any) -> str:
        """An input is the name of an earlier result, or an array."""
        names = [given if isinstance(given, str) else self._constant(given) for given in inputs]
        result, domain = f"result_{len(self._nodes)}", "com.microsoft" if operator in _RUNTIMES_OWN else ""
        self._nodes.append(helper.make_node(operator, names, [result], domain=domain, **attributes))
        return result

    def _constant(self, array: Any) -> str:
        self._constants.append(numpy_helper.from_array(np.asarray(array), f"constant_{len(self._constants)}"))
        return self._constants[-1].name

    def linear(self, rows: str, layer: Any) -> str:
        weights, scales = _in_eight_bits(layer.weight.numpy(), WEIGHT_LIMIT)
        return self.add("DynamicQuantizeMatMul", rows, weights.T, scales, "", layer.bias)

    def exact_linear(self, rows: str, layer: Any) -> str:
        return self.add("Gemm", rows, layer.weight, layer.bias, transB=1)

    def normalised(self, rows: str, layer: Any) -> str:
        return self.add("LayerNormalization", rows, layer.weight, layer.bias, epsilon=layer.eps)

    def save(self, result: str, path: Path) -> None:
        """The weights get a file of their own, which the runtime maps into memory instead of parsing it."""
        inputs = [helper.make_tensor_value_info(name, TensorProto.INT64, ["tokens"]) for name in INPUTS]
        output = helper.make_tensor_value_info(result, TensorProto.FLOAT, None)
        graph = helper.make_graph(self._nodes, path.stem, inputs, [output], self._constants)
        versions = [helper.make_opsetid("", 20), helper.make_opsetid("com.microsoft", 1)]
        model = helper.make_model(graph, ir_version=10, opset_imports=versions)
        onnx.save(model, path, save_as_external_data=True, location="weights")


def write_graph(model: Any, path: Path) -> None:
    """`model` is one of transformers. The graph gives its logits, or the tokens' vectors where it has no head."""
    model.requires_grad_(False)
    graph, base, is_classifier = Graph(), model.base_model, hasattr(model, "classifier")
    rows = _embedded(graph, base.embeddings, model.config)
    for layer in base.encoder.layer:
        # A classifier reads the first token alone, which spares its last layer most of the work.
        is_first_enough = is_classifier and layer is base.encoder.layer[-1]
        rows = _layer(graph, layer, rows, wanted=graph.add("Slice", rows, [0], [1]) if is_first_enough else rows)
    if is_classifier:
        rows = graph.exact_linear(graph.add("Tanh", graph.exact_linear(rows, base.pooler.dense)), model.classifier)
    elif hasattr(model, "qa_outputs"):
        rows = graph.exact_linear(rows, model.qa_outputs)
    graph.save(rows, path)


def _embedded(graph: Graph, embeddings: Any, config: Any) -> str:
    ids, type_ids = INPUTS
    table, scales = _in_eight_bits(embeddings.word_embeddings.weight.numpy(), TABLE_LIMIT)
    words = graph.add("Cast", graph.add("Gather", table, ids), to=TensorProto.FLOAT)
    words = graph.add("Mul", words, graph.add("Gather", scales[:, None], ids))
    types = graph.add("Gather", embeddings.token_type_embeddings.weight, type_ids)
    first_position = config.pad_token_id + 1 if config.model_type == "roberta" else 0
    positions = graph.add("Slice", embeddings.position_embeddings.weight[first_position:], [0], graph.add("Shape", ids))
    return graph.normalised(graph.add("Add", graph.add("Add", words, types), positions), embeddings.LayerNorm)


def _layer(graph: Graph, layer: Any, rows: str, wanted: str) -> str:
    """The `wanted` rows after this layer, in which they attend to all `rows`."""

    def added_to(before: str, change: str, output: Any) -> str:
        return graph.normalised(graph.add("Add", graph.linear(change, output.dense), before), output.LayerNorm)

    attended = added_to(wanted, _attention(graph, layer.attention.self, rows, wanted), layer.attention.output)
    return added_to(attended, graph.add("Gelu", graph.linear(attended, layer.intermediate.dense)), layer.output)


def _attention(graph: Graph, attention: Any, rows: str, wanted: str) -> str:
    heads, width = attention.num_attention_heads, attention.attention_head_size
    queries, keys, values = (
        graph.add("Reshape", graph.linear(source, projection), [-1, heads, width])
        for source, projection in [(wanted, attention.query), (rows, attention.key), (rows, attention.value)]
    )
    # `transBatch` reads tokens x heads as heads x tokens, without a copy.
    scores = graph.add("FusedMatMul", queries, keys, alpha=width**-0.5, transBatchA=1, transBatchB=1, transB=1)
    by_head = graph.add("FusedMatMul", graph.add("Softmax", scores), values, transBatchB=1)
    return graph.add("Reshape", graph.add("Transpose", by_head, perm=[1, 0, 2]), [-1, heads * width])


def _in_eight_bits(matrix: np.ndarray, limit: int) -> tuple[np.ndarray, np.ndarray]:
    """Whole numbers up to `limit`, and for each row the scale that restores it."""
    scales = np.maximum(np.abs(matrix).max(axis=1) / limit, np.finfo(np.float32).tiny)
    return np.round(matrix / scales[:, None]).astype(np.int8), scales
