"""Writes a transformer as an ONNX graph, in float32 or in 8-bit integers.

A few channels of a transformer carry values far beyond the others', and rounding to their scale wipes out
the rest. So the tokens are rotated, which spreads those values over all channels and changes no result
(Ashkboos et al., QuaRot, 2024).
"""

from typing import Any

import numpy as np
from onnx import TensorProto, helper, numpy_helper

from recognition.vision.networks.transformer import EPSILON, HEAD_WIDTH, Affine, Block, Transformer

INPUT = "tokens"
CONTRIB = "com.microsoft"
# Without VNNI, two products of a byte and a weight are added in 16 bits, which larger weights overflow.
WEIGHT_LIMIT = 63
# Rounding the first block adds ten times the error of all the others together.
FLOAT_BLOCKS = 1


def serialized(transformer: Transformer, eight_bit: bool) -> bytes:
    graph = _Graph(len(transformer.blocks[0].merge.bias), transformer.gelu)
    tokens, outputs = graph.node("MatMul", INPUT, graph.centring.T), {}
    for depth, block in enumerate(transformer.blocks):
        tokens = graph.block(tokens, block, eight_bit and depth >= FLOAT_BLOCKS)
        if depth in transformer.outputs:
            outputs[depth] = graph.node("MatMul", graph.normalized(tokens), graph.rotation)
    inputs, results = (
        [helper.make_tensor_value_info(name, TensorProto.FLOAT, [1, "count", graph.width]) for name in names]
        for names in ([INPUT], [outputs[depth] for depth in transformer.outputs])
    )
    model = helper.make_model(
        helper.make_graph(graph.nodes, "transformer", inputs, results, graph.constants),
        opset_imports=[helper.make_opsetid("", 20), helper.make_opsetid(CONTRIB, 1)],
        ir_version=10,
    )
    return model.SerializeToString()


class _Graph:
    """Whatever is added to the tokens is centred first, so a layer norm need only divide by their length."""

    def __init__(self, width: int, gelu: str) -> None:
        self.width, self.gelu = width, gelu
        self.nodes: list[Any] = []
        self.constants: list[Any] = []
        self.rotation = np.linalg.qr(np.random.default_rng(0).normal(size=(width, width))).Q.astype(
            np.float32
        )
        self.centring = self.rotation - self.rotation.mean(axis=1, keepdims=True)

    def block(self, tokens: str, block: Block, eight_bit: bool) -> str:
        parts = self._linear(self.normalized(tokens), self._reading(block.attend), eight_bit)
        split = self.node_with_outputs("Split", [parts], 3, axis=-1, num_outputs=3)
        attended = self.node("MultiHeadAttention", *split, domain=CONTRIB, num_heads=self.width // HEAD_WIDTH)
        tokens = self.node("Add", tokens, self._linear(attended, self._writing(block.merge), eight_bit))
        wide = self._linear(self.normalized(tokens), self._reading(block.widen), eight_bit)
        wide = self.node("FastGelu" if self.gelu == "tanh" else "Gelu", wide, domain=CONTRIB)
        narrow = self._linear_by_token if eight_bit else self._linear
        return self.node("Add", tokens, narrow(wide, self._writing(block.narrow)))

    def normalized(self, tokens: str) -> str:
        ones = np.ones(self.width, np.float32)
        return self.node("SimplifiedLayerNormalization", tokens, ones, epsilon=EPSILON, axis=-1)

    def _reading(self, layer: Affine) -> Affine:
        return Affine(layer.weight @ self.rotation.T, layer.bias)

    def _writing(self, layer: Affine) -> Affine:
        return Affine(self.centring @ layer.weight, self.centring @ layer.bias)

    def _linear(self, inputs: str, layer: Affine, eight_bit: bool = False) -> str:
        if eight_bit:
            return self.node(
                "DynamicQuantizeMatMul", inputs, *_quantized(layer), "", layer.bias, domain=CONTRIB
            )
        return self.node("Add", self.node("MatMul", inputs, layer.weight.T), layer.bias)

    def _linear_by_token(self, inputs: str, layer: Affine) -> str:
        """No rotation passes through the GELU, so each token is rounded on a scale of its own."""
        scales = self.node("Max", self.node("ReduceMax", inputs, np.array([-1])), np.ones(1, np.float32))
        evened = self.node("Div", inputs, scales)
        products = self.node("DynamicQuantizeMatMul", evened, *_quantized(layer), domain=CONTRIB)
        return self.node("Add", self.node("Mul", products, scales), layer.bias)

    def node(self, kind: str, *inputs: str | np.ndarray, **attributes: Any) -> str:
        return self.node_with_outputs(kind, list(inputs), 1, **attributes)[0]

    def node_with_outputs(self, kind: str, inputs: list[Any], count: int, **attributes: Any) -> list[str]:
        outputs = [f"{kind}_{len(self.nodes)}_{n}" for n in range(count)]
        self.nodes.append(helper.make_node(kind, list(map(self._named, inputs)), outputs, **attributes))
        return outputs

    def _named(self, value: str | np.ndarray) -> str:
        if isinstance(value, str):
            return value
        self.constants.append(numpy_helper.from_array(value, f"constant_{len(self.constants)}"))
        return self.constants[-1].name


def _quantized(layer: Affine) -> tuple[np.ndarray, np.ndarray]:
    """The weights as (inputs, outputs) integers, and each output's step."""
    steps = np.maximum(np.abs(layer.weight).max(axis=1), 1e-12) / WEIGHT_LIMIT
    return np.rint(layer.weight.T / steps).astype(np.int8), steps
