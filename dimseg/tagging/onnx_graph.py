"""Checking an ONNX graph from a model file, before onnxruntime acts on it.

A tensor may name another file as its data, which onnxruntime would then read. The graph is a
protobuf message, and the field numbers here are those of ``onnx.proto``; the ``onnx`` package is
slow to import and belongs to an extra.
"""

from google.protobuf.empty_pb2 import Empty
from google.protobuf.message import DecodeError
from google.protobuf.unknown_fields import UnknownFieldSet

# For each kind of message, the fields through which a tensor can be reached.
_HOLDS = {
    "model": {7: "graph", 20: "training", 25: "function"},
    "training": {1: "graph", 2: "graph"},
    "function": {7: "node", 11: "attribute"},
    "graph": {1: "node", 5: "tensor", 15: "sparse"},
    "node": {5: "attribute"},
    "attribute": {5: "tensor", 6: "graph", 10: "tensor", 11: "graph", 22: "sparse", 23: "sparse"},
    "tensor": {13: "external", 14: "location"},
}


def check_graph(graph: bytes) -> None:
    """Raise ValueError unless each tensor is whole and inside the graph."""
    waiting = [("model", graph)]
    while waiting:
        kind, data = waiting.pop()
        if kind == "external" or (kind == "location" and data):
            raise ValueError("its network reads other files")
        if kind == "sparse":  # onnxruntime fills it out to any size that it claims
            raise ValueError("its network has a sparse tensor")
        if inner := _HOLDS.get(kind):
            try:
                fields = UnknownFieldSet(Empty.FromString(data))
            except DecodeError as error:
                raise ValueError("its network is not ONNX") from error
            waiting += [(inner[f.field_number], f.data) for f in fields if f.field_number in inner]
