"""Random calls of an op, made by changing its examples a little, so most go far into its rule."""

import math
import re
from dataclasses import replace

from calls import Call, tensors_of

from opforge_codegen.dtypes import ROWS
from opforge_codegen.model import Kind, TensorSpec

EXTREME_INTEGERS = (2**63 - 1, -(2**63), 2**62, -(2**62) - 1, 2**32, 2**31 - 1, -(2**31), 2**40)
EXTREME_FLOATS = (math.inf, -math.inf, math.nan, 1e300, 1e-300, 1e18, -1e18)
LAYOUTS = ("", "NCHW", "NHWC", "NCW", "NCDHW", "NCHW2c", "OIHW", "HWIO", "NC", "N0c", "é")
_MOST_VALUES = 4096


class Mutator:
    """`extreme` adds huge numbers, non-finite floats, rare dtypes and inputs of the wrong form."""

    def __init__(self, op, random, extreme=False):
        self._op = op
        self._random = random
        self._extreme = extreme
        self._dtypes = [name for name, row in ROWS.items() if extreme or row.arithmetic]

    def draw(self):
        random = self._random
        example = random.choice(self._op.examples)
        call = Call(self._op, example.inputs, dict(example.arguments))
        call = self._without_names(call)
        changes = [self._change_input, self._change_size, self._change_dtype]
        changes += [self._change_field] * min(len(self._op.fields), 4)
        for _ in range(random.choice([0, 1, 1, 1, 2, 2, 3])):
            call = random.choice(changes)(call)
        return call

    def as_constant(self, tensor):
        """The tensor with values, if it has none and is small."""
        return self._filled(replace(tensor, values=tensor.values or ()))

    def _without_names(self, call):
        sizes = {}

        def number(dim):
            for name in re.findall(r"[A-Za-z_]\w*", str(dim)):
                sizes.setdefault(name, self._random.randint(1, 6))
            if dim is None:
                return sizes["None"]
            return max(eval(str(dim), {}, sizes | {"min": min, "max": max}), 0)

        def argument(value):
            if isinstance(value, tuple):
                return tuple(map(argument, value))
            return number(value) if isinstance(value, str) and value != "?" else value

        for field in self._op.fields:
            if field.type.innermost.kind is Kind.DIM and field.name in call.arguments:
                call.arguments[field.name] = argument(call.arguments[field.name])
        return call.with_tensors(lambda t: replace(t, shape=tuple(map(number, t.shape))))

    def _integer(self, near=0):
        random = self._random
        if self._extreme and random.random() < 0.4:
            return random.choice(EXTREME_INTEGERS)
        return random.choice([near + 1, near - 1, 2 * near, -near, 0, 1, random.randint(-4, 6)])

    def _float(self):
        extreme = self._extreme and self._random.random() < 0.4
        return self._random.choice(
            EXTREME_FLOATS if extreme else (0.0, 0.5, 1.0, 1.5, 2.0, -1.0, 0.3)
        )

    def _element(self, dtype, near=0):
        if "float" in dtype:
            return self._float()
        if dtype == "bool":
            return self._random.random() < 0.5
        return self._integer(near if isinstance(near, int) else 0)

    def _fitted(self, value, dtype):
        if "float" in dtype:
            return float(value)
        if dtype == "bool":
            return bool(value)
        bits = int(re.search(r"\d+", dtype)[0])
        low, high = (
            (0, 2**bits - 1) if dtype[0] == "u" else (-(2 ** (bits - 1)), 2 ** (bits - 1) - 1)
        )
        return int(max(low, min(high, 0 if value != value else value)))

    def _filled(self, tensor):
        """Gives a constant as many values as its shape holds, each fit for its dtype."""
        if tensor.values is None:
            return tensor
        if not ROWS[tensor.dtype].arithmetic:
            return replace(tensor, values=None)
        count = math.prod(tensor.shape)
        if max([count, *tensor.shape]) > _MOST_VALUES or 0 in tensor.shape[:-1]:
            return replace(tensor, values=None)
        more = [self._random.randint(0, 2) for _ in range(count - len(tensor.values))]
        values = (*tensor.values, *more)[:count]
        return replace(tensor, values=tuple(self._fitted(v, tensor.dtype) for v in values))

    def _changed_list(self, items, change):
        items, random = list(items), self._random
        at = random.randrange(len(items) + 1)
        if at == len(items):
            items.insert(random.randint(0, at), change(items[-1] if items else None))
        elif random.random() < 0.15:
            del items[at]
        else:
            items[at] = change(items[at])
        return tuple(items)

    def _size(self, near):
        return min(abs(self._integer(near or 0)), 2**63 - 1)

    def _changed_tensor(self, tensor):
        random, choice = self._random, self._random.random()
        if self._extreme and choice < 0.03:
            return random.choice([None, (), (tensor,), TensorSpec((2,), "float32")])
        if tensor is None:
            return None
        if isinstance(tensor, tuple):
            return self._changed_list(
                tensor, lambda t: self._changed_tensor(t or TensorSpec((2,), "int32"))
            )
        if tensor.values and choice < 0.55:
            values = list(tensor.values)
            at = random.randrange(len(values))
            values[at] = self._element(tensor.dtype, values[at])
            return self._filled(replace(tensor, values=tuple(values)))
        if choice < 0.65:
            return replace(tensor, values=None) if tensor.values else self.as_constant(tensor)
        if choice < 0.75:
            return self._filled(replace(tensor, dtype=random.choice(self._dtypes)))
        return self._filled(replace(tensor, shape=self._changed_list(tensor.shape, self._size)))

    def _change_input(self, call):
        if not call.inputs:
            return call
        inputs = list(call.inputs)
        at = self._random.randrange(len(inputs))
        inputs[at] = self._changed_tensor(inputs[at])
        return replace(call, inputs=tuple(inputs))

    def _change_size(self, call):
        """Changes a size wherever it occurs, so that inputs that agreed still do."""
        sizes = [size for tensor in tensors_of(call.inputs) if tensor for size in tensor.shape]
        old = self._random.choice(sizes or [1])
        new = self._size(old)
        return call.with_tensors(
            lambda t: self._filled(replace(t, shape=tuple(new if s == old else s for s in t.shape)))
        )

    def _change_dtype(self, call):
        old = self._random.choice([t.dtype for t in tensors_of(call.inputs) if t] or [None])
        new = self._random.choice(self._dtypes)
        return call.with_tensors(
            lambda t: self._filled(replace(t, dtype=new)) if t.dtype == old else t
        )

    def _change_field(self, call):
        field = self._random.choice(self._op.fields)
        value = self._changed_value(call.arguments.get(field.name, field.default), field.type)
        return replace(call, arguments=call.arguments | {field.name: value})

    def _changed_value(self, value, type_):
        random, kind = self._random, type_.kind
        if kind is Kind.OPTIONAL:
            is_dropped = value is not None and random.random() < 0.2
            return None if is_dropped else self._changed_value(value, type_.element)
        if kind is Kind.LIST:
            return self._changed_list(value or (), lambda v: self._changed_value(v, type_.element))
        if kind is Kind.INT_OR_LIST and isinstance(value, tuple):
            return self._changed_list(value, lambda item: self._integer(item or 0))
        if kind in (Kind.INT, Kind.INT32, Kind.DIM, Kind.INT_OR_LIST):
            return self._integer(value if isinstance(value, int) else 0)
        if kind is Kind.FLOAT:
            return self._float()
        if kind is Kind.STR and value and random.random() < 0.6:
            return "".join(self._changed_list(value, lambda _: random.choice(value + "2c")))
        if kind is Kind.EXPR and value:
            return self._filled(replace(value, values=(self._element(value.dtype),)))
        choices = {Kind.BOOL: (False, True), Kind.DTYPE: self._dtypes, Kind.STR: LAYOUTS}.get(kind)
        choices = type_.enum.values if type_.enum else choices
        return random.choice(choices) if choices else value
