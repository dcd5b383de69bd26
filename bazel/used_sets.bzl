"""used_sets, for built-in sets that Bazel compiles. The installed module has its own."""

load("@opforge_sets//:sets.bzl", "MODEL_FOLDER")
load(":generate.bzl", "OpSetInfo")

# $1 lists the sets that are used, $2 names a library, $3 is the output, and the rest is grep's.
_LINK_IF_USED = """if grep -qx "${@:4}" "$1"; then echo "INPUT($2)"; else echo "/* $2 */"; fi >"$3" """

def _used_sets_impl(ctx):
    info = ctx.attr.headers[OpSetInfo]
    needed_by = {}
    for offered in ctx.attr.offered:
        for library in offered[OpSetInfo].libraries:
            needed_by.setdefault(library, []).append(offered[OpSetInfo].name)

    toolchain = ctx.attr._toolchain[cc_common.CcToolchainInfo]
    features = cc_common.configure_features(ctx = ctx, cc_toolchain = toolchain)
    pattern = "AS_NEEDED({})" if ctx.attr.as_needed else "{}"
    libraries = []
    for library, names in needed_by.items():
        # Bazel finds a library at run time in the folder of what stood for it in the link.
        link = ctx.actions.declare_file("{}/{}".format(ctx.label.name, library.basename))
        ctx.actions.symlink(output = link, target_file = library)
        script = ctx.actions.declare_file(library.basename.removesuffix(".so") + ".ifso", sibling = link)
        ctx.actions.run_shell(
            command = _LINK_IF_USED,
            arguments = ["/".join([info.python.path, info.name, MODEL_FOLDER, "links"]), pattern.format(library.path), script.path] +
                        ["--regexp=" + name for name in names],
            inputs = [info.python],
            outputs = [script],
            mnemonic = "OpforgeUses",
        )
        libraries.append(cc_common.create_library_to_link(
            actions = ctx.actions,
            cc_toolchain = toolchain,
            dynamic_library = link,
            feature_configuration = features,
            interface_library = script,
        ))
    inputs = cc_common.create_linker_input(
        owner = ctx.label,
        libraries = depset(libraries),
        additional_inputs = depset(needed_by.keys()),
    )
    return cc_common.merge_cc_infos(cc_infos = [
        CcInfo(linking_context = cc_common.create_linking_context(linker_inputs = depset([inputs]))),
    ] + [CcInfo(compilation_context = dep[CcInfo].compilation_context) for dep in ctx.attr.offered])

used_sets = rule(
    doc = """Links those of the offered sets that a set's schemas turn out to use.

    Bazel plans before any schema is read, so each library enters the link through a linker script,
    which is empty if the set is not used.""",
    implementation = _used_sets_impl,
    attrs = {
        "as_needed": attr.bool(),
        "headers": attr.label(providers = [OpSetInfo]),
        "offered": attr.label_list(providers = [OpSetInfo]),
        "_toolchain": attr.label(default = "@bazel_tools//tools/cpp:current_cc_toolchain"),
    },
    fragments = ["cpp"],
)
