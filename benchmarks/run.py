"""Runs opforge and its peers side by side, and prints the ratios as Markdown tables.

It measures the `opforge` that this interpreter imports. Peers are optional, and one that is not
installed is left out:

    pip install apache-tvm-ffi msgspec onnx onnxruntime onnxscript onnxsim onnx-shape-inference
    pip install torch
    apt install mlir-19-tools libmlir-19-dev llvm-19-dev

Relay needs an apache-tvm before 0.20, in an environment of its own: see --relay-python.
"""

from __future__ import annotations

import argparse
import importlib.metadata
import os
import platform
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path

import graphs
import harness
import networks
import objects
import onnx_files
import pipeline
import pytorch
import rewriting
import scaling
import toolchain

import opforge as of


def _kernels() -> None:
    options = ["--quick", "--worst=20", *(["--cpu-time"] if harness.settings.cpu_time else [])]
    subprocess.run([sys.executable, Path(__file__).with_name("kernels.py"), *options], check=True)
    print()


SECTIONS: dict[str, tuple[str, Callable[[], None]]] = {
    "objects": ("Attrs and calls", objects.main),
    "graph": ("A graph of 10,000 calls", graphs.main),
    "networks": ("Networks", networks.main),
    "scaling": ("Other sizes and shapes", scaling.main),
    "rewrites": ("Rewrites", rewriting.main),
    "onnx": ("ONNX files", onnx_files.main),
    "pipeline": ("From an ONNX file to regions", pipeline.main),
    "pytorch": ("Calls from PyTorch", pytorch.main),
    "kernels": ("Kernels", _kernels),
    "generator": ("The command line", toolchain.generator_main),
    "compile": ("Compiling generated code", toolchain.compile_main),
    "rebuild": ("Rebuilding with Bazel", toolchain.rebuild_main),
}


def _version(package: str) -> str:
    try:
        return importlib.metadata.version(package)
    except importlib.metadata.PackageNotFoundError:
        return "not installed"


def _print_setting() -> None:
    cpu_info = Path("/proc/cpuinfo").read_text().splitlines()
    models = [line.partition(":")[2].strip() for line in cpu_info if line.startswith("model name")]
    cpus = f"{len(os.sched_getaffinity(0))} CPUs, {models[0] if models else platform.machine()}"
    peers = ("numpy", "apache-tvm-ffi", "msgspec", "onnx", "onnxruntime", "onnxscript")
    print(f"opforge {of.__version__} on Python {platform.python_version()}; {cpus}.")
    versions = [f"{name} {_version(name)}" for name in peers]
    print(f"Peers: {', '.join(versions)}, Relay {harness.settings.relay_python or 'not given'}.")
    print("A ratio is the peer's figure over opforge's.\n")


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument(
        "sections",
        nargs="*",
        metavar="SECTION",
        help=f"any of {', '.join(SECTIONS)}; default: all. rebuild edits a file of schema/ and"
        " puts it back",
    )
    parser.add_argument(
        "--networks",
        type=Path,
        metavar="DIR",
        help="also time the networks that Relay saved here, each as NAME.relay and NAME.json.gz",
    )
    parser.add_argument(
        "--onnx-models", type=Path, metavar="DIR", help="also time the .onnx files that are here"
    )
    parser.add_argument(
        "--run-model",
        type=Path,
        action="append",
        default=[],
        metavar="FILE",
        help="among the networks, also load and run this ONNX model; may be repeated",
    )
    parser.add_argument(
        "--relay-python", type=Path, metavar="PYTHON", help="an interpreter that has tvm.relay"
    )
    parser.add_argument(
        "--cpu-time",
        action="store_true",
        help="count CPU time, which is steadier on a busy machine but hides what threads gain",
    )
    args = parser.parse_args()
    if unknown := [name for name in args.sections if name not in SECTIONS]:
        parser.error(f"there is no section {unknown[0]!r}; choose from {', '.join(SECTIONS)}")
    harness.settings.cpu_time, harness.settings.networks = args.cpu_time, args.networks
    harness.settings.relay_python = args.relay_python
    harness.settings.onnx_models = args.onnx_models
    harness.settings.run_models = args.run_model

    _print_setting()
    for name in args.sections or SECTIONS:
        title, section = SECTIONS[name]
        print(f"## {title}\n", flush=True)
        section()


if __name__ == "__main__":
    main()
