"""Draws nodes of an op at an opset, by varying ONNX's node tests and the schema's examples.

Most variations keep a node valid, and some do not. Nothing here knows which.
"""

import dataclasses
import functools
import math
from collections import defaultdict

import numpy as np
import onnx
from onnx import helper, numpy_helper
from onnx_cases import OP_SET, as_arrays, definition, dtype_name, dtypes_in, node_tests

from opforge_codegen.model import ContainerSpec, Kind, TensorSpec

LARGEST_INPUT = 5000
CODES = {dtype_name(code): code for code in helper.get_all_tensor_dtypes()}
# Attributes that became inputs under another name.
RENAMED = {"K": "k", "constant_value": "value"}


@dataclasses.dataclass
class Node:
    op: str
    opset: int
    inputs: list
    """Arrays, a list of them for a sequence, or None for one that is left out."""
    attributes: dict
    outputs: list[str]

    @property
    def schema(self):
        return definition(self.op, self.opset)

    @property
    def form(self):
        return OP_SET.ops[f"onnx.{self.op}"].at(self.opset)

    @property
    def feed(self):
        return {f"x{i}": value for i, value in enumerate(self.inputs) if value is not None}

    @property
    def tensors(self):
        return [value for value in self.inputs if isinstance(value, np.ndarray)]

    @property
    def small_inputs(self):
        """The names of the scalars and vectors after the first input, which are often constants."""
        return [name for name, x in self.feed.items() if name != "x0" and getattr(x, "ndim", 2) < 2]

    def formal(self, index):
        return self.schema.inputs[min(index, len(self.schema.inputs) - 1)]

    def model(self, shape_of=np.shape, constants=()):
        """The inputs named in `constants` become initializers."""
        names = ["" if value is None else f"x{i}" for i, value in enumerate(self.inputs)]
        # ONNX Runtime's DFT crashes on an empty name at the end.
        while names and not names[-1]:
            names.pop()
        node = helper.make_node(self.op, names, self.outputs)
        for name, value in self.attributes.items():
            kind = self.schema.attributes[name].type
            node.attribute.append(helper.make_attribute(name, value, attr_type=kind))
        feed = self.feed
        weights = [numpy_helper.from_array(feed.pop(name), name) for name in constants]
        inputs = [_declared(name, value, shape_of) for name, value in feed.items()]
        outputs = [onnx.ValueInfoProto(name=name) for name in self.outputs if name]
        graph = helper.make_graph([node], "generated", inputs, outputs, weights)
        opsets = [helper.make_opsetid("", self.opset)]
        return helper.make_model(graph, opset_imports=opsets, ir_version=13)

    def __str__(self):
        def brief(x):
            if not isinstance(x, np.ndarray):
                return type(x).__name__
            return f"{x.dtype}({x.tolist()})" if 0 < x.size <= 8 else f"{x.dtype}{list(x.shape)}"

        fields = [f"{name}={str(value)[:60]}" for name, value in self.attributes.items()]
        arguments = ", ".join([*map(brief, self.inputs), *fields])
        return f"{self.op}-{self.opset}({arguments}) -> {len(self.outputs)}"


def _declared(name, value, shape_of):
    if isinstance(value, list):
        return helper.make_tensor_sequence_value_info(name, _code(value[0]), None)
    return helper.make_tensor_value_info(name, _code(value), shape_of(value))


def _code(array):
    return helper.np_dtype_to_tensor_dtype(array.dtype)


def _is_float(value):
    return isinstance(value, np.ndarray) and "float" in value.dtype.name


def _from_node_test(case):
    graph = case.model.graph
    if len(graph.node) != 1 or any(x.type.HasField("optional_type") for x in graph.input):
        return None
    (node,) = graph.node
    values = {tensor.name: tensor for tensor in graph.initializer}
    values |= zip([x.name for x in graph.input], case.data_sets[0][0], strict=False)
    inputs = [as_arrays(values.get(name)) for name in node.input]
    if any(len(x) == 0 for x in inputs if isinstance(x, list)):
        return None
    attributes = {a.name: helper.get_attribute_value(a) for a in node.attribute}
    outputs = [name and f"y{i}" for i, name in enumerate(node.output)]
    return Node(node.op_type, case.model.opset_import[0].version, inputs, attributes, outputs)


def _array(spec):
    if isinstance(spec, ContainerSpec):
        return list(map(_array, spec.items))
    dtype = helper.tensor_dtype_to_np_dtype(CODES[spec.dtype])
    if spec.values is not None:
        return np.array(spec.values, dtype).reshape(spec.shape)
    sizes = defaultdict(lambda: 4, min=min, max=max)
    shape = [eval(str(dim or 0), {}, sizes) for dim in spec.shape]
    numbers = np.arange(math.prod(shape)).reshape(shape) % 7 / 4
    return np.asarray(numbers.astype(str) if spec.dtype == "string" else numbers).astype(dtype)


def _is_plain(spec):
    if isinstance(spec, ContainerSpec):
        return spec.kind == "sequence" and spec.items
    return spec is None or (isinstance(spec, TensorSpec) and spec.shape is not None)


def _from_example(form, example, opset):
    specs = [x for item in example.inputs for x in (item if isinstance(item, tuple) else [item])]
    if not all(map(_is_plain, specs)) or any(
        isinstance(x, dict) for x in example.arguments.values()
    ):
        return None
    attributes = {}
    for field in form.fields:
        if (value := example.arguments.get(field.name)) is None or field.name == "num_results":
            continue
        if isinstance(value, TensorSpec):
            value = numpy_helper.from_array(_array(value))
        elif field.type.innermost.kind is Kind.DTYPE:
            value = CODES[value]
        attributes[field.name] = list(value) if isinstance(value, tuple) else value
    results = example.result if isinstance(example.result, tuple) else [example.result]
    outputs = [f"y{i}" if result else "" for i, result in enumerate(results)]
    inputs = [spec and _array(spec) for spec in specs]
    return Node(form.name.removeprefix("onnx."), opset, inputs, attributes, outputs)


@functools.cache
def seeds():
    nodes = list(map(_from_node_test, node_tests()))
    for form in OP_SET.forms:
        opset = (form.until or OP_SET.version + 1) - 1
        nodes += [_from_example(form, x, opset) for x in form.examples if x.error is None]
    by_op = defaultdict(list)
    for node in filter(None, nodes):
        if all(x.size <= LARGEST_INPUT for x in node.inputs if isinstance(x, np.ndarray)):
            by_op[node.op].append(node)
    return by_op


def at_opset(seed, opset):
    """The node as that opset would have it, with inputs and attributes changing places."""
    node = Node(seed.op, opset, [], {}, seed.outputs[:])
    schema = node.schema
    given = defaultdict(list)
    for i, value in enumerate(seed.inputs):
        given[seed.formal(i).name].append(value)
    node.attributes = {k: v for k, v in seed.attributes.items() if k in schema.attributes}
    for name, (value, *_) in given.items():
        target = schema.attributes.get(RENAMED.get(name, name))
        if target and value is not None and value.size:
            kind = target.type.name
            numbers = list(map(float if "FLOAT" in kind else int, value.flat))
            node.attributes[target.name] = numbers if kind.endswith("S") else numbers[0]
    for i, formal in enumerate(schema.inputs):
        if formal.name in given:
            node.inputs += given[formal.name]
        elif (value := seed.attributes.get(RENAMED.get(formal.name, formal.name))) is not None:
            array = np.array(value, np.float32 if "tensor(float)" in formal.types else np.int64)
            node.inputs.append(array.reshape(1) if formal.name == "K" else array)
        else:
            # An input that was only renamed is in the same place.
            renamed = i < len(seed.inputs) and seed.formal(i).name not in {
                x.name for x in schema.inputs
            }
            node.inputs.append(seed.inputs[i] if renamed else None)
    del node.outputs[schema.max_output :]
    return node


def _pick(rng, options):
    options = list(options)
    return options[rng.integers(len(options))]


def _tensors(node):
    return [i for i, value in enumerate(node.inputs) if isinstance(value, np.ndarray)]


def _retype(node, rng, variable):
    """Gives another dtype to the inputs that share a type variable."""
    places = [i for i in _tensors(node) if node.formal(i).type_str == variable]
    codes = dtypes_in(node.formal(places[0]).types) if rng.random() < 0.9 else [1, 3, 7, 9]
    dtypes = [helper.tensor_dtype_to_np_dtype(code) for code in codes]
    dtype = _pick(rng, [d for d in dtypes if d.kind not in "Oc"] or [None])
    for i in places if dtype and node.inputs[places[0]].dtype.kind != "O" else []:
        value = node.inputs[i]
        if dtype.kind == "u" and value.dtype.kind == "i":
            value = np.asarray(np.abs(value))
        if _is_float(value) and "int" in dtype.name:
            lowest = 0 if dtype.kind == "u" else -7
            value = np.asarray(np.nan_to_num(value.astype("f8") * 3).clip(lowest, 7))
        node.inputs[i] = value.astype("f8" if value.dtype.kind == "V" else value.dtype).astype(
            dtype
        )


def vary_dtype(node, rng):
    _retype(node, rng, node.formal(_pick(rng, _tensors(node))).type_str)


def vary_floats(node, rng):
    for i, value in enumerate(node.inputs):
        if _is_float(value):
            factors = rng.integers(4, 13, value.shape) / 8
            node.inputs[i] = np.asarray(value.astype("f8") * factors).astype(value.dtype)


def vary_integer(node, rng):
    if places := [
        i for i in _tensors(node) if node.inputs[i].dtype.kind == "i" and node.inputs[i].size
    ]:
        i = _pick(rng, places)
        node.inputs[i] = node.inputs[i].copy()
        node.inputs[i].flat[rng.integers(node.inputs[i].size)] = rng.integers(-3, 6)


def vary_size(node, rng):
    """Changes a size in every input that has it, or now and then in only one."""
    places = _tensors(node) if rng.random() < 0.8 else [_pick(rng, _tensors(node))]
    if sizes := node.inputs[_pick(rng, places)].shape:
        old, new = _pick(rng, sizes), _pick(rng, [0, 1, 1, 2, 3, 4, 5, 6, 7])
        for i in places:
            shape = [new if size == old else size for size in node.inputs[i].shape]
            node.inputs[i] = np.resize(node.inputs[i], shape)


def vary_rank(node, rng):
    i = _pick(rng, _tensors(node))
    value = node.inputs[i]
    node.inputs[i] = (
        value[0, ...] if value.ndim and len(value) and rng.random() < 0.6 else value[None]
    )


def leave_out(node, rng):
    optional = onnx.defs.OpSchema.FormalParameterOption.Optional
    if places := [i for i in _tensors(node) if node.formal(i).option == optional]:
        node.inputs[_pick(rng, places)] = None
    elif node.attributes:
        del node.attributes[_pick(rng, node.attributes)]


def vary_attribute(node, rng):
    fields = [field for field in node.form.fields if field.name in node.schema.attributes]
    if not fields:
        return
    field = _pick(rng, fields)
    leaf, old = field.type.innermost, node.attributes.get(field.name)
    if leaf.kind is Kind.ENUM:
        new = _pick(rng, [c.value for c in leaf.enum.choices if node.opset in c.versions])
    elif leaf.kind is Kind.DTYPE:
        new = _pick(rng, [1, 2, 3, 6, 7, 9, 10, 11])
    elif leaf.kind is Kind.FLOAT:
        new = _pick(rng, [0.25, 0.5, 1.0, 2.0])
    elif leaf.kind in (Kind.BOOL, Kind.INT):
        new = int(rng.integers(2) if leaf.kind is Kind.BOOL else rng.integers(-2, 5))
    else:
        return
    if not field.type.may_be_list:
        node.attributes[field.name] = new
    elif old:
        at = rng.integers(len(old))
        node.attributes[field.name] = [*old[:at], new, *old[at + 1 :]]


VARIATIONS = [vary_dtype, vary_floats, vary_integer, vary_rank, leave_out]
VARIATIONS += 2 * [vary_size, vary_attribute]


def draw(name, opset, rng, variations):
    node = at_opset(_pick(rng, seeds()[name]), opset)
    # A subgraph declares its types, which would have to vary too.
    if any(isinstance(value, onnx.GraphProto) for value in node.attributes.values()):
        return node
    for i in _tensors(node):
        if _code(node.inputs[i]) not in dtypes_in(node.formal(i).types):
            _retype(node, rng, node.formal(i).type_str)
    for _ in range(variations):
        (_pick(rng, VARIATIONS) if _tensors(node) else vary_attribute)(node, rng)
    return node
