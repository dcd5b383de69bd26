import dsp

import opforge as of
from opforge import ops

x = of.Var("x", of.TensorType([5], "float32"))
function = of.Function([x], ops.negative(dsp.ops.decimate(x, factor=2)))

samples = of.const([1, 2, 3, 4, 5], "float32").data
assert of.evaluate(function, samples).tolist() == [-1, -3, -5]
