"""Writes Relay's JSON and tensors by hand, for cases that no saved file has."""

import base64
import json
import struct

TYPE_CODES = {"i": 0, "u": 1, "b": 1, "f": 2}


def nd_array(array):
    bits = 1 if array.dtype == bool else 8 * array.itemsize
    header = struct.pack("<QQiii", 0xDD5E40F096B4A13F, 0, 1, 0, array.ndim)
    header += struct.pack("<BBH", TYPE_CODES[array.dtype.kind], bits, 1)
    return header + struct.pack(f"<{array.ndim + 1}q", *array.shape, array.nbytes) + array.tobytes()


def params_file(entries):
    names = [struct.pack("<Q", len(name.encode())) + name.encode() for name, _ in entries]
    count = struct.pack("<Q", len(entries))
    start = struct.pack("<QQ", 0xF7E58D4F05049CB7, 0) + count + b"".join(names) + count
    return start + b"".join(nd_array(array) for _, array in entries)


class RelayFile:
    """Each method adds a node and returns its index."""

    def __init__(self):
        self.nodes = [{"type_key": ""}]
        self.arrays = []

    def add(self, kind, **parts):
        self.nodes.append({"type_key": kind, **parts})
        return len(self.nodes) - 1

    def node(self, kind, **fields):
        return self.add(kind, attrs={name: str(value) for name, value in fields.items()})

    def text(self, text):
        return self.add("runtime.String", repr_str=text)

    def integer(self, value, dtype="int32"):
        return self.node("IntImm", dtype=dtype, value=value)

    def array(self, *items):
        return self.add("Array", data=list(items))

    def tensor_type(self, *dims, dtype="float32"):
        return self.node("relay.TensorType", dtype=dtype, shape=self.array(*dims))

    def var(self, *shape, dtype="float32", **fields):
        fields.setdefault(
            "type_annotation", self.tensor_type(*map(self.integer, shape), dtype=dtype)
        )
        return self.node("relay.Var", vid=self.node("relay.Id", name_hint=self.text("x")), **fields)

    def constant(self, data):
        self.arrays.append(base64.b64encode(data).decode())
        return self.node("relay.Constant", data=len(self.arrays) - 1)

    def call(self, name, *args, attrs=0, **fields):
        op = self.add("Op", repr_str=name)
        return self.node("relay.Call", op=op, args=self.array(*args), attrs=attrs, **fields)

    def function(self, body, **attributes):
        entries = self.add("Map", keys=list(attributes), data=list(attributes.values()))
        attrs = self.node("DictAttrs", __dict__=entries)
        return self.node("relay.Function", params=0, type_params=0, body=body, attrs=attrs)

    def module(self, types=(), **functions):
        def table(kind, entries):
            pairs = [(self.node(kind, name_hint=self.text(k)), v) for k, v in entries.items()]
            return self.add("Map", data=[index for pair in pairs for index in pair])

        definitions = table("GlobalTypeVar", {name: self.node("relay.TypeData") for name in types})
        return self.node(
            "IRModule", functions=table("GlobalVar", functions), type_definitions=definitions
        )

    def json(self, root, version="0.19.0"):
        file = {"root": root, "nodes": self.nodes, "b64ndarrays": self.arrays}
        return json.dumps({**file, "attrs": {"tvm_version": version}})
