"""CcInfo, where rules_cc has it."""

load(":built_in.bzl", "built_in")

CcInfo = built_in.CcInfo
