"""The few messages of onnx.proto that we write, by their field numbers. Its own library would add 25 MB."""

import struct
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

IR_VERSION = 8
ELEMENT_TYPES = {"float32": 1, "uint8": 2, "int8": 3, "int64": 7}
ATTRIBUTE_KINDS = {float: (1, 2), int: (2, 3), list: (7, 8)}  # the kind's number, and its value's field


def model(
    nodes: list[bytes],
    constants: list[bytes],
    inputs: list[bytes],
    outputs: list[bytes],
    opsets: Mapping[str, int],
) -> bytes:
    graph = _message({1: nodes, 2: "encoder", 5: constants, 11: inputs, 12: outputs})
    imports = [_message({1: domain, 2: version}) for domain, version in opsets.items()]
    return _message({1: IR_VERSION, 7: graph, 8: imports})


def node(
    operator: str, domain: str, inputs: list[str], outputs: list[str], attributes: Mapping[str, Any]
) -> bytes:
    settings = [_attribute(name, value) for name, value in attributes.items()]
    return _message({1: inputs, 2: outputs, 4: operator, 5: settings, 7: domain})


def tensor(name: str, array: NDArray[Any]) -> bytes:
    return _message({1: list(array.shape), 2: ELEMENT_TYPES[array.dtype.name], 8: name, 9: array.tobytes()})


def value_info(name: str, dtype: type, shape: Sequence[int | str] = ()) -> bytes:
    """A size that varies is given by a name. Without a shape, the value may have any."""
    sizes = [_message({2 if isinstance(size, str) else 1: size}) for size in shape]
    described = _message({1: ELEMENT_TYPES[np.dtype(dtype).name], 2: [_message({1: sizes})] if shape else []})
    return _message({1: name, 2: _message({1: described})})


def _attribute(name: str, value: Any) -> bytes:
    kind, field = ATTRIBUTE_KINDS[type(value)]
    return _message({1: name, field: value, 20: kind})


def _message(fields: Mapping[int, Any]) -> bytes:
    """In the wire format of Protocol Buffers. A list is a repeated field."""
    parts = []
    for number, values in fields.items():
        for value in values if isinstance(values, list) else [values]:
            if isinstance(value, int):
                parts += [_varint(number << 3), _varint(value % 2**64)]
            elif isinstance(value, float):
                parts += [_varint(number << 3 | 5), struct.pack("<f", value)]
            else:
                data = value.encode() if isinstance(value, str) else value
                parts += [_varint(number << 3 | 2), _varint(len(data)), data]
    return b"".join(parts)


def _varint(value: int) -> bytes:
    return bytes([value]) if value < 128 else bytes([value & 127 | 128]) + _varint(value >> 7)
