workspace(name = "opforge")

load("//bazel:repositories.bzl", "opforge_repositories")

opforge_repositories()
