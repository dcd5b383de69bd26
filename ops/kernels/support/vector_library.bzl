"""Libraries of loops that Highway compiles once per instruction set."""

load("@rules_cc//cc:defs.bzl", "cc_library")

# On x86 this leaves AVX-512, AVX2 and the baseline. Each further target would cost as much time
# to compile as one of these, for next to no speed.
_DISABLED_TARGETS = [
    "HWY_AVX10_2",
    "HWY_AVX3_SPR",
    "HWY_AVX3_ZEN4",
    "HWY_AVX3_DL",
    "HWY_SSE4",
    "HWY_SSSE3",
]

def vector_library(name, src, deps = [], **kwargs):
    """A cc_library of one source file that includes itself through hwy/foreach_target.h.

    Args:
      name: The library's name.
      src: The source file.
      deps: What it needs besides Highway.
      **kwargs: Passed to cc_library.
    """
    cc_library(
        name = name,
        srcs = [src],
        textual_hdrs = [src],
        copts = [
            "-ftree-vectorize",
            "-fvect-cost-model=dynamic",
            # Nothing reads the floating-point flags, and keeping them would forbid vector selects.
            "-fno-trapping-math",
            # A fused multiply-add would round differently from one CPU to the next.
            "-ffp-contract=off",
        ],
        local_defines = ["HWY_DISABLED_TARGETS='({})'".format("|".join(_DISABLED_TARGETS))],
        deps = deps,
        implementation_deps = ["@highway//:hwy"],
        **kwargs
    )
