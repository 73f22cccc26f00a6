"""A DeBERTa-v3 pair classifier as an 8-bit ONNX graph, built from its safetensors with no torch.

An exported graph projects the table of distances again for every pair, and its plain quantisation is ruined
by a few huge activations. Here the table is projected once, inputs are rotated as in `int8.py`, and the last
layer computes only the token that is classified. See He, Liu, Gao and Chen (2021) for the architecture.
"""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
from scipy.linalg import hadamard
from scipy.special import erf

from fairslate.core.arrays import Floats, Integers

_BLOCK = 64
_ROTATION = (hadamard(_BLOCK) / _BLOCK**0.5).astype(np.float32)
# Sums of products with larger weights overflow on processors without VNNI.
_LARGEST_WEIGHT = 63
_SHAPE = {
    "model_type": "deberta-v2",
    "hidden_act": "gelu",
    "norm_rel_ebd": "layer_norm",
    "position_biased_input": False,
    "position_buckets": 256,
    "max_position_embeddings": 512,
    "share_att_key": True,
    "type_vocab_size": 0,
}


def is_deberta_v3(config: Mapping[str, Any]) -> bool:
    same = all(config.get(key) == value for key, value in _SHAPE.items())
    return same and not config.get("conv_kernel_size") and len(config.get("pos_att_type") or ()) == 2


class Deberta:
    """Call it with one pair's token ids, from any thread, for the logits of the model's labels."""

    def __init__(self, weights: Path, config: Mapping[str, Any]) -> None:
        import onnxruntime
        from safetensors import safe_open

        with safe_open(str(weights), "numpy") as file:
            graph = _Graph(file, config)
            model = graph.serialised()
            self._words = file.get_tensor("deberta.embeddings.word_embeddings.weight")
            self._pooler, self._classifier = graph.dense("pooler.dense"), graph.dense("classifier")
        settings = onnxruntime.SessionOptions()
        settings.intra_op_num_threads, settings.log_severity_level = 1, 4
        settings.enable_mem_pattern = False
        onnxruntime.disable_telemetry_events()
        self._session = onnxruntime.InferenceSession(model, settings, ["CPUExecutionProvider"])

    def __call__(self, ids: list[int]) -> Floats:
        length = len(ids)
        given = {"words": self._words[ids].astype(np.float32), "rows": _rows(np.arange(1 - length, length))}
        pooled = self._session.run(None, given)[0][0] @ self._pooler[0].T + self._pooler[1]
        return (pooled * (1 + erf(pooled / 2**0.5)) / 2) @ self._classifier[0].T + self._classifier[1]


def _rows(distances: Integers) -> Integers:
    """Each distance's row in the model's table: its own up to 128, and then on a logarithmic scale."""
    far = 128 + np.ceil(np.log(np.maximum(np.abs(distances), 128) / 128) / np.log(511 / 128) * 127)
    return np.clip(256 + np.sign(distances) * np.minimum(np.abs(distances), far), 0, 511).astype(np.int64)


class _Graph:
    """Each method adds nodes, and returns the name of their result."""

    def __init__(self, file: Any, config: Mapping[str, Any]) -> None:
        self._file, self._layers = file, config["num_hidden_layers"]
        self._heads, self._epsilon = config["num_attention_heads"], config["layer_norm_eps"]
        self._nodes: list[Any] = []
        self._constants: list[Any] = []
        table = self._tensor("deberta.encoder.rel_embeddings.weight")
        table = (table - table.mean(1, keepdims=True)) / np.sqrt(table.var(1, keepdims=True) + self._epsilon)
        gain, offset = self.dense("deberta.encoder.LayerNorm")
        self._distances, self._width = table * gain + offset, len(gain)

    def serialised(self) -> bytes:
        from onnx import TensorProto, helper

        states = self._normalised("words", "deberta.embeddings.LayerNorm")
        for number in range(self._layers):
            states = self._layer(states, f"deberta.encoder.layer.{number}", last=number == self._layers - 1)
        inputs = [
            helper.make_tensor_value_info("words", TensorProto.FLOAT, ["tokens", self._width]),
            helper.make_tensor_value_info("rows", TensorProto.INT64, ["distances"]),
        ]
        output = helper.make_tensor_value_info(states, TensorProto.FLOAT, None)
        graph = helper.make_graph(self._nodes, "deberta", inputs, [output], self._constants)
        self._constants.clear()
        versions = [helper.make_opsetid("", 17), helper.make_opsetid("com.microsoft", 1)]
        return helper.make_model(graph, opset_imports=versions, ir_version=8).SerializeToString()

    def dense(self, name: str) -> tuple[Floats, Floats]:
        return self._tensor(f"{name}.weight"), self._tensor(f"{name}.bias")

    def _layer(self, states: str, name: str, last: bool) -> str:
        mixed = self._attention(self._rotated(states, self._width), f"{name}.attention.self")
        if last:
            states, mixed = (self._op("Gather", each, [0]) for each in (states, mixed))
        mixed = self._linear(self._rotated(mixed, self._width), f"{name}.attention.output.dense")
        states = self._normalised(self._op("Add", mixed, states), f"{name}.attention.output.LayerNorm")
        wide = self._linear(self._rotated(states, self._width), f"{name}.intermediate.dense")
        width = len(self._tensor(f"{name}.intermediate.dense.bias"))
        wide = self._rotated(self._op("Gelu", wide, domain="com.microsoft"), width)
        added = self._op("Add", self._linear(wide, f"{name}.output.dense"), states)
        return self._normalised(added, f"{name}.output.LayerNorm")

    def _attention(self, rotated: str, name: str) -> str:
        def split(part: str, order: list[int]) -> str:
            heads = self._op("Reshape", self._linear(rotated, f"{name}.{part}_proj"), [0, self._heads, -1])
            return self._op("Transpose", heads, perm=order)

        def by_distance(tokens: str, part: str, rows: str) -> str:
            """Token a's score for its distance to token b, as heads × a × b."""
            weight, bias = self.dense(f"{name}.{part}_proj")
            table = (self._distances @ weight.T + bias).reshape(512, self._heads, -1).transpose(1, 0, 2)
            near = self._op("Gather", table, rows, axis=1)
            return self._skewed(self._op("FusedMatMul", tokens, near, transB=1, domain="com.microsoft"))

        query, key, value = (split(part, [1, 0, 2]) for part in ("query", "key", "value"))
        backwards = self._op("Slice", "rows", [-1], [-2000], [0], [-1])
        scores = self._op(
            "Sum",
            self._op("FusedMatMul", query, key, transB=1, domain="com.microsoft"),
            by_distance(query, "key", backwards),
            self._op("Transpose", by_distance(key, "query", "rows"), perm=[0, 2, 1]),
        )
        scale = np.array((3 * self._width / self._heads) ** -0.5, np.float32)
        mixed = self._op("MatMul", self._op("Softmax", self._op("Mul", scores, scale)), value)
        return self._op("Reshape", self._op("Transpose", mixed, perm=[1, 0, 2]), [0, -1])

    def _skewed(self, scores: str) -> str:
        """From heads × n × (2n − 1), the n entries of row a that start at n − 1 − a."""
        n = self._op("Shape", "words", end=1)
        flat = self._op("Slice", self._op("Reshape", scores, [0, -1]), self._op("Sub", n, [1]), [-1], [1])
        rows = self._op("Reshape", flat, self._op("Concat", [0], n, [-1], axis=0))
        return self._op("Slice", rows, [0], n, [2])

    def _rotated(self, values: str, width: int) -> str:
        blocks = self._op("MatMul", self._op("Reshape", values, [-1, _BLOCK]), _ROTATION)
        return self._op("Reshape", blocks, [-1, width])

    def _linear(self, rotated: str, name: str) -> str:
        weight, bias = self.dense(name)
        weight = (weight.reshape(-1, _BLOCK) @ _ROTATION).reshape(weight.shape)
        scales = np.maximum(np.abs(weight).max(axis=1), 1e-12) / _LARGEST_WEIGHT
        integers = np.rint(weight / scales[:, None]).astype(np.int8).T
        return self._op("DynamicQuantizeMatMul", rotated, integers, scales, "", bias, domain="com.microsoft")

    def _normalised(self, values: str, name: str) -> str:
        return self._op("LayerNormalization", values, *self.dense(name), epsilon=self._epsilon)

    def _tensor(self, name: str) -> Floats:
        return self._file.get_tensor(name).astype(np.float32)

    def _op(self, kind: str, *inputs: Any, **attributes: Any) -> str:
        """An input is the name of an earlier result, or a constant."""
        from onnx import helper, numpy_helper

        names = []
        for each in inputs:
            if not isinstance(each, str):
                array = np.array(each, np.int64) if isinstance(each, list) else each
                self._constants.append(numpy_helper.from_array(array, each := f"c{len(self._constants)}"))
            names.append(each)
        self._nodes.append(helper.make_node(kind, names, [f"n{len(self._nodes)}"], **attributes))
        return f"n{len(self._nodes) - 1}"
