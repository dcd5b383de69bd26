"""Writes a call of an op as a node, for `torch.onnx.export`. The exporter adds the types."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import onnxscript
from onnxscript import ir
from torch.onnx._internal.exporter._tensors import SymbolicTensor

from opforge import _native
from opforge.errors import UnsupportedError
from opforge.torch._fake import build_call
from opforge.torch._signature import Parameter, Signature, from_dtype, map_items

# A node has this as the number of its outputs, and not as an attribute.
_NUM_RESULTS = "num_results"


class _NodeWithEffects(ir.Node):  # type: ignore[misc]
    """Survives the exporter's passes, which know nothing of effects."""

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        # They drop a node that nothing uses. This user is in no graph, so it is never written.
        ir.Node("", "Identity", self.outputs[:1])

    # They merge nodes of one identifier that have the same inputs.
    def op_identifier(self) -> tuple[str, str, str]:
        return self.domain, self.op_type, str(id(self))


def _attribute(signature: Signature, field: Parameter, value: Any) -> Any:
    """As `opforge.onnx.save` writes it. The exporter has turned a dtype into its code."""
    is_list = isinstance(value, list)
    items = value if is_list else [value]
    if len(field.path) > 1 or not all(isinstance(item, int | float | str) for item in items):
        what = "a size that varies" if field.kind == "dim" and value is not None else "its value"
        raise UnsupportedError(
            f"{signature.op.name}: {field.name} is an attribute in ONNX, which cannot hold {what}"
        )
    name = field.path[0]
    if field.kind == "float":
        numbers = [float(item) for item in items]
        return ir.AttrFloat32s(name, numbers) if is_list else ir.AttrFloat32(name, numbers[0])
    if field.kind in ("str", "enum"):
        return ir.AttrStrings(name, items) if is_list else ir.AttrString(name, value)
    integers = [int(item) for item in items]
    return ir.AttrInt64s(name, integers) if is_list else ir.AttrInt64(name, integers[0])


def _outputs_given(
    signature: Signature, inputs: tuple[Any, ...], given: dict[str, Any]
) -> list[bool]:
    """For each output of the node, whether the call has it."""
    if set(signature.results) == {"Tensor"}:
        return [True] * len(signature.results)
    names: dict[str, str] = {}

    def type_of(value: Any) -> _native.Type:
        shape = [
            dim if isinstance(dim, int) else names.setdefault(str(dim), f"size{len(names)}")
            for dim in value.shape
        ]
        return _native.TensorType(shape, value.dtype.numpy())

    def to_torch(code: int) -> Any:
        return from_dtype(ir.DataType(code).numpy().name)

    dtypes = {field.name for field in signature.fields if field.kind == "dtype"}
    given = {name: map_items(to_torch, v) if name in dtypes else v for name, v in given.items()}
    result = build_call(signature, inputs, signature.to_fields(given), type_of).checked_type
    types = result.fields if isinstance(result, _native.TupleType) else [result]
    return [isinstance(type_, _native.TensorType) for type_ in types]


def translation(signature: Signature, domain: str, version: int) -> Callable[..., Any]:
    def translate(*args: Any, **kwargs: Any) -> Any:
        # The exporter spells None as -1 under this one name.
        if kwargs.get("dtype") == -1:
            kwargs["dtype"] = None
        inputs, given = signature.split(args, kwargs)
        attributes = [
            _attribute(signature, field, given[field.name])
            for field in signature.fields
            if field.name in given and field.name != _NUM_RESULTS
            # An attribute that is left out means the default, which need not be None.
            if given[field.name] is not None or field.default != "None"
        ]
        operands = [x for each in inputs for x in (each if isinstance(each, list) else [each])]
        while operands and operands[-1] is None:
            operands.pop()

        recorder = onnxscript.evaluator.default()
        is_given = _outputs_given(signature, inputs, given)
        outputs = [SymbolicTensor(recorder.opset, None if has else "") for has in is_given]
        make = _NodeWithEffects if signature.runner.may_have_effects else ir.Node
        name = signature.short_name
        recorder.nodes.append(
            make(domain, name, operands, attributes, outputs=outputs, version=version)
        )
        # The exporter names every output, so it gets values of no node for those that are left out.
        flat = tuple(output if has else None for output, has in zip(outputs, is_given, strict=True))
        arranged = signature.arrange(flat if signature.op.outputs else flat[0])
        return signature.pack([ir.Value() if each is None else each for each in arranged])

    return translate
