"""Collects the nodes of an ONNX graph. Its projections are in float32, or in 8 bits."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np

from chunkwright.embedding.graph import messages
from chunkwright.embedding.graph.checkpoint import Linear
from chunkwright.embedding.protocol import Rows

FUSED_DOMAIN = "com.microsoft"
OPSETS = {"": 17, FUSED_DOMAIN: 1}
FUSED = {"Gelu", "QuickGelu", "MatMulIntegerToFloat", "MultiHeadAttention", "RotaryEmbedding"}
LARGEST_STEP = 127
TINY = 1e-9  # keeps a scale from being zero
QUIETEST_CHANNEL = 0.5  # of the median: a few probes cannot prove that a channel stays smaller


class GraphWriter:
    """Values are passed by name. An array or a number given as a node's input becomes a constant."""

    def __init__(self) -> None:
        self._nodes: list[bytes] = []
        self._constants: list[bytes] = []
        self._inputs: list[bytes] = []
        self.projected: list[str] = []  # the input of each call of `project`

    def input(self, name: str, dtype: type, *shape: int | str) -> str:
        self._inputs.append(messages.value_info(name, dtype, shape))
        return name

    def node(self, operator: str, *inputs: Any, **attributes: Any) -> str:
        return self._node(operator, inputs, 1, attributes)[0]

    def cast(self, value: str, element: str) -> str:
        return self.node("Cast", value, to=messages.ELEMENT_TYPES[element])

    def exact(self, state: str, linear: Linear) -> str:
        return self.biased(self.node("MatMul", state, linear.weight.T), linear.bias)

    def biased(self, state: str, bias: Rows | None) -> str:
        return state if bias is None else self.node("Add", state, bias)

    def project(self, state: str, *linears: Linear, spiky: bool = False) -> list[str]:
        """Each projection of one state. In a `spiky` one, a few tokens are hundreds of times the others."""
        self.projected.append(state)
        return [self.exact(state, linear) for linear in linears]

    def serialized(self, *outputs: str) -> bytes:
        results = [messages.value_info(name, np.float32) for name in outputs]
        return messages.model(self._nodes, self._constants, self._inputs, results, OPSETS)

    def _node(
        self, operator: str, inputs: Sequence[Any], count: int, attributes: Mapping[str, Any]
    ) -> list[str]:
        names = [each if isinstance(each, str) else self._constant(each) for each in inputs]
        outputs = [f"{operator}{len(self._nodes)}.{index}" for index in range(count)]
        domain = FUSED_DOMAIN if operator in FUSED else ""
        self._nodes.append(messages.node(operator, domain, names, outputs, attributes))
        return outputs

    def _constant(self, value: Any) -> str:
        array, name = np.asarray(value), f"constant{len(self._constants)}"
        if array.dtype == np.float64:
            array = array.astype(np.float32)
        self._constants.append(messages.tensor(name, array))
        return name


class QuantizingWriter(GraphWriter):
    """`samples` has some tokens' values of each state that a plain `Writer` projected."""

    def __init__(self, samples: Iterable[Rows]) -> None:
        super().__init__()
        self._samples = iter(samples)

    def project(self, state: str, *linears: Linear, spiky: bool = False) -> list[str]:
        sample = next(self._samples)
        if not spiky:  # what all tokens share goes into the bias, where it stays exact
            center = sample.mean(axis=0)
            state, sample = self.node("Sub", state, center), sample - center
            linears = tuple(
                Linear(weight, np.einsum("ij,j", weight, center) + (0 if bias is None else bias))
                for weight, bias in linears
            )
        # Half of each channel's range moves into the weights (SmoothQuant), so that none drowns the others.
        smoothing = np.sqrt(_channel_peaks(sample) / _channel_peaks(*(weight for weight, _ in linears)))
        state = self.node("Mul", state, 1 / smoothing)
        linears = tuple(Linear(weight * smoothing, bias) for weight, bias in linears)
        if spiky:
            return [self._project_by_token(state, linear) for linear in linears]
        steps, scale, zero = self._node("DynamicQuantizeLinear", [state], 3, {})
        return [self._multiply(steps, scale, zero, linear) for linear in linears]

    def _project_by_token(self, state: str, linear: Linear) -> str:
        """Each token has a scale and a zero of its own. The product takes neither, so they follow it."""
        node = self.node
        highest = node("Max", node("ReduceMax", state, axes=[-1]), TINY)
        lowest = node("Min", node("ReduceMin", state, axes=[-1]), 0.0)
        scales = node("Div", node("Sub", highest, lowest), 255.0)
        zeros = node("Round", node("Div", node("Neg", lowest), scales))
        zero_bytes = self.cast(node("Reshape", zeros, [-1]), "uint8")
        steps = node("QuantizeLinear", state, node("Reshape", scales, [-1]), zero_bytes, axis=1)
        weight, weight_scales = quantized(linear.weight)
        product = node("MatMulIntegerToFloat", steps, weight.T, 1.0, weight_scales)
        offsets = node("Mul", zeros, weight.sum(axis=1) * weight_scales)
        return self.biased(node("Mul", node("Sub", product, offsets), scales), linear.bias)

    def _multiply(self, steps: str, scale: Any, zero: Any, linear: Linear) -> str:
        weight, scales = quantized(linear.weight)
        bias = () if linear.bias is None else ("", linear.bias)
        return self.node("MatMulIntegerToFloat", steps, weight.T, scale, scales, zero, *bias)


def quantized(weight: Rows) -> tuple[Any, Rows]:
    """Signed bytes, and a scale for each row.

    Without VNNI, a processor adds the products of two neighbouring weights in 16 bits. So the sum of each
    pair must fit a byte too. That loses less than 7-bit weights do, and one graph is right on any processor.
    """
    pairs = weight[:, :-1:2] + weight[:, 1::2]
    peaks = np.maximum(np.abs(weight).max(axis=1), np.abs(pairs).max(axis=1))
    scales = np.maximum(peaks, TINY) / LARGEST_STEP
    return np.rint(weight / scales[:, None]).astype(np.int8), scales


def _channel_peaks(*matrices: Rows) -> Rows:
    peaks = np.max([np.abs(rows).max(axis=0) for rows in matrices], axis=0)
    floored: Rows = np.maximum(peaks, max(QUIETEST_CHANNEL * float(np.median(peaks)), TINY))
    return floored
