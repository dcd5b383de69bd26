"""Bazel's own definitions, which a file cannot export under the same names."""

built_in = struct(CcInfo = CcInfo, cc_common = cc_common)
