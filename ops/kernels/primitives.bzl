"""How the folders of ops/kernels/ are compiled."""

load("@rules_cc//cc:defs.bzl", "cc_library")
load("//bazel:link_check.bzl", "link_check")

# On x86 this leaves AVX-512, AVX2 and the baseline. Each further target would cost as much time
# to compile as one of these, for next to no speed. The loops keep arrays of vectors, which
# the scalable ones of Arm and RISC-V cannot form.
_DISABLED_TARGETS = [
    "HWY_AVX10_2",
    "HWY_AVX3_SPR",
    "HWY_AVX3_ZEN4",
    "HWY_AVX3_DL",
    "HWY_SSE4",
    "HWY_SSSE3",
    "HWY_ALL_SVE",
    "HWY_RVV",
]

_COPTS = [
    # Lets plain loops, with their marked reductions, be vectorised.
    "-ftree-vectorize",
    "-fvect-cost-model=dynamic",
    "-fopenmp-simd",
    # Nothing reads the floating-point flags, and keeping them would forbid vector selects.
    "-fno-trapping-math",
    # Interleaves the long chains of instructions that work on neighbouring vectors.
    "-fschedule-insns",
    "-fsched-pressure",
    # A fused multiply-add would round differently from one CPU to the next.
    "-ffp-contract=off",
]

def primitives(name, deps, exclude = [], copts = [], implementation_deps = []):
    """The folder `name` as the library `name`, and its headers alone as `name.headers`.

    A source file may include itself through hwy/foreach_target.h, to be compiled once for each
    instruction set.

    Args:
      name: The folder.
      deps: The folders whose headers it may include.
      exclude: Source files that other targets compile.
      copts: More compiler options.
      implementation_deps: The libraries that only its sources need.
    """
    srcs = native.glob([name + "/*.cc"], exclude = exclude)
    cc_library(
        name = name + ".headers",
        hdrs = native.glob([name + "/*.h"]),
        deps = [dep + ".headers" for dep in deps] + [
            "//runtime/core",
            "//runtime/eval:parallel",
            "//runtime/rule",
            "@abseil-cpp//absl/status",
        ],
    )
    cc_library(
        name = name,
        srcs = srcs,
        textual_hdrs = srcs,
        alwayslink = True,
        linkstatic = True,
        copts = _COPTS + copts,
        local_defines = [
            "OPFORGE_UNUSED_TARGETS='({})'".format("|".join(_DISABLED_TARGETS)),
            "HWY_DISABLED_TARGETS=OPFORGE_UNUSED_TARGETS",
        ],
        deps = [name + ".headers"],
        implementation_deps = deps + implementation_deps + ["@highway//:hwy"],
    )
    link_check(name)
