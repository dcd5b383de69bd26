"""Long work can be stopped, and stays within the resources that it is given."""

import pytest
from helpers import run_python

HEAD = """
import os, resource, signal, time
os.environ["OPENBLAS_NUM_THREADS"] = "1"
import numpy as np
import opforge as of
from opforge import ops
"""

# Each would take many minutes.
ENDLESS = {
    "recursion": """
k = of.Var("k", of.TensorType([], "int32"))
twice = ops.add(of.GlobalVar("main")(k - 1), of.GlobalVar("main")(k - 2))
module = of.Module(of.Function([k], of.If(ops.less(k, 2), k, twice), k.checked_type))
work = lambda: of.evaluate(module, 60)
""",
    "one kernel": """
x = of.Var("x", of.TensorType([1, 1, 2048, 2048], "float64"))
run = of.prepare(of.Function([x], ops.nn.conv2d(x, np.ones((1, 1, 512, 512)))))
work = lambda: run(np.ones((1, 1, 2048, 2048)))
""",
    "folding": """
y = weight = of.const(np.eye(512, dtype="float32"))
for _ in range(50_000):
    y = ops.nn.dense(y, weight)
work = lambda: of.fold_constants(y)
""",
    "inlining": """
x = of.Var("x", of.TensorType([], "float32"))
module = of.Module({"f0": of.Function([x], -x)})
for i in range(40):
    inner = of.GlobalVar(f"f{i}")
    module = module.with_function(f"f{i + 1}", of.Function([x], inner(inner(x))))
work = lambda: of.inline_functions(module)
""",
}


@pytest.mark.parametrize("threads", [1, 3])
@pytest.mark.parametrize("name", ENDLESS)
def test_ctrl_c_stops(name, threads):
    output = run_python(f"""{HEAD}{ENDLESS[name]}
of.set_num_threads({threads})
signal.signal(signal.SIGALRM, signal.default_int_handler)
resource.setrlimit(resource.RLIMIT_CPU, (30, 30))
signal.setitimer(signal.ITIMER_REAL, 0.2)
try:
    work()
except KeyboardInterrupt:
    print(of.evaluate(ops.negative(1.0)).item())
""")
    assert output == "-1.0\n"


def test_kernels_run_on_the_threads_that_could_be_made():
    output = run_python(f"""{HEAD}
x = of.Var("x", of.TensorType(["n"], "float32"))
run, ones = of.prepare(of.Function([x], -x)), np.ones(4_000_000, "float32")
of.set_num_threads(256)
used = int(open("/proc/self/statm").read().split()[0]) * os.sysconf("SC_PAGE_SIZE")
resource.setrlimit(resource.RLIMIT_AS, (used + (100 << 20),) * 2)
signal.alarm(60)
print(run(ones).numpy().max(), len(os.listdir("/proc/self/task")) < 256)
""")
    assert output == "-1.0 True\n"


def test_more_threads_can_be_asked_for_later():
    output = run_python(f"""{HEAD}
x = of.Var("x", of.TensorType([1 << 22], "float32"))
run, before = of.prepare(of.Function([x], ops.exp(x))), len(os.listdir("/proc/self/task"))
for count in (2, 70):
    of.set_num_threads(count)
    run(np.ones(1 << 22, "float32"))
    print(len(os.listdir("/proc/self/task")) - before)
""")
    assert output.split() == ["1", "69"]


def test_a_loop_frees_the_closures_of_earlier_rounds():
    output = run_python(f'''{HEAD}
module = of.parse("""
def @main(%k: int32, %h: Tensor[(262144), float32]) -> Tensor[(262144), float32] {{
  if (less(%k, 1)) {{ %h }} else {{
    let %step = fn (%d: float32) {{ add(%h, %d) }};
    @main(subtract(%k, 1), %step(1f))
  }}
}}""")
peak = lambda: resource.getrusage(resource.RUSAGE_SELF).ru_maxrss >> 10
before = peak()
print(of.evaluate(module, 300, np.zeros(262144, "float32"))[0], peak() - before < 100)
''')
    assert output == "300.0 True\n"


def test_a_chain_of_local_functions_is_inlined_in_little_memory():
    output = run_python(f"""{HEAD}
scalar = of.TensorType([], "int32")
lets, step = [], ops.negative
for _ in range(3000):
    x = of.Var("x", scalar)
    function = of.Function([x], step(x) + 1)
    step = of.Var("f", function.checked_type)
    lets.append((step, function))
x = of.Var("x", scalar)
body = step(x)
for variable, function in reversed(lets):
    body = of.Let(variable, function, body)
peak = lambda: resource.getrusage(resource.RUSAGE_SELF).ru_maxrss >> 10
before = peak()
flat = of.inline_functions(of.Function([x], body))
has_lets = any(isinstance(node, of.Let) for node in of.post_order(flat))
print(of.evaluate(flat, 7).item(), has_lets, peak() - before < 100)
""")
    assert output == "2993 False True\n"


def test_partition_does_not_search_around_each_skip_connection():
    output = run_python(f"""{HEAD}
y = x = of.Var("x", of.TensorType([], "float32"))
skipped = []
for _ in range(5000):
    skipped.append(ops.negative(y))
    y = ops.exp(skipped[-1])
for skip in reversed(skipped):
    y = ops.exp(ops.add(y, skip))
resource.setrlimit(resource.RLIMIT_CPU, (60, 60))
parts = of.partition(of.Function([x], y), lambda call: call.op.name != "exp")
print(sum(isinstance(node, of.Function) for node in of.post_order(parts.body)))
""")
    assert output == "10000\n"
