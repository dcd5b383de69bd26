"""cc_common, where rules_cc has it."""

load(":built_in.bzl", "built_in")

cc_common = built_in.cc_common
