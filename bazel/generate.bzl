"""The rules behind op_library."""

load("@opforge_sets//:sets.bzl", "FILE_OUTPUTS", "MODEL_FOLDER", "SET_OUTPUT")
load(":site.bzl", "SITE_ATTRS", "make_site")

OpSetInfo = provider(
    doc = "An op set and what the generator made of it.",
    fields = {
        "generated": "A depset of (set name, Python folder) for it and its `deps`, in order of use.",
        "libraries": "The shared libraries that a program needs for this set's own code.",
        "name": "The set's name.",
        "packages": "A depset of (set name, Python folder, shared library) of it and its `deps`.",
        "python": "The folder that holds its generated Python package.",
        "schemas": "Its schema files.",
    },
)

def _stems(files):
    """Each path below the deepest folder that holds them all, without its extension."""
    paths = [file.path.split("/") for file in files]
    depth = min([len(path) for path in paths]) - 1
    for i in reversed(range(depth)):
        if any([path[i] != paths[0][i] for path in paths]):
            depth = i
    return ["/".join(path[depth:]).rpartition(".")[0] for path in paths]

def _generate_impl(ctx):
    name = ctx.attr.set_name
    root = name + ".generated"
    sets = [dep for dep in ctx.attr.deps if OpSetInfo in dep]
    python = ctx.actions.declare_directory(root + "/python")
    reference = ctx.actions.declare_directory(root + "/markdown")
    cpp = [
        ctx.actions.declare_file("{}/cpp/{}/{}".format(root, name, path))
        for path in [stem + end for stem in _stems(ctx.files.schemas) for end in FILE_OUTPUTS] + [SET_OUTPUT]
    ]
    headers = [file for file in cpp if file.extension == "h"]

    deps = depset(transitive = [dep[OpSetInfo].generated for dep in sets], order = "postorder")
    offered = [dep[OpSetInfo].python for dep in ctx.attr.offered]
    arguments = ["generate", "-o", python.dirname, "--name=" + name, "--package=" + ctx.attr.package]
    arguments += [file.path for file in ctx.files.schemas]
    arguments += ["--dep={}/{}".format(folder.path, dep) for dep, folder in deps.to_list()]
    arguments += ["--search=" + folder.path for folder in offered]
    info = OpSetInfo(
        generated = depset([(name, python)], transitive = [deps], order = "postorder"),
        libraries = [],
        name = name,
        packages = depset(transitive = [dep[OpSetInfo].packages for dep in sets]),
        python = python,
        schemas = ctx.files.schemas,
    )
    ctx.actions.run(
        executable = ctx.executable._generator,
        arguments = arguments,
        inputs = ctx.files.schemas + offered + [folder for _, folder in deps.to_list()],
        outputs = cpp + [python, reference],
        mnemonic = "OpforgeGenerate",
        progress_message = "Generating the op set " + name,
    )
    own = CcInfo(compilation_context = cc_common.create_compilation_context(
        headers = depset(headers),
        includes = depset([python.dirname + "/cpp"]),
    ))
    seen = [ctx.attr._runtime] + sets + ctx.attr.offered
    return [
        DefaultInfo(files = depset(headers)),
        OutputGroupInfo(sources = [file for file in cpp if file not in headers], reference = [reference]),
        info,
        cc_common.merge_cc_infos(cc_infos = [own] + [dep[CcInfo] for dep in seen]),
    ]

generate = rule(
    doc = "Runs the generator once. To C++ targets, it is the library of the generated headers.",
    implementation = _generate_impl,
    attrs = {
        "deps": attr.label_list(providers = [CcInfo]),
        "offered": attr.label_list(doc = "The sets that `uses` may name.", providers = [OpSetInfo]),
        "package": attr.string(doc = "The name by which Python imports it."),
        "schemas": attr.label_list(allow_files = [".yaml", ".yml"], allow_empty = False),
        "set_name": attr.string(),
        "_generator": attr.label(default = "//codegen:opforge", executable = True, cfg = "exec"),
        "_runtime": attr.label(default = "//runtime"),
    },
)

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

def _op_set_impl(ctx):
    info = ctx.attr.headers[OpSetInfo]
    return [
        DefaultInfo(files = depset([ctx.file.library])),
        OpSetInfo(
            generated = info.generated,
            libraries = [ctx.file.library] + ctx.files.companions,
            name = info.name,
            packages = depset([(info.name, info.python, ctx.file.library)], transitive = [info.packages]),
            python = info.python,
            schemas = info.schemas,
        ),
        cc_common.merge_cc_infos(cc_infos = [dep[CcInfo] for dep in ctx.attr.exports + [ctx.attr.headers]]),
    ]

op_set = rule(
    doc = "Joins a set's headers and its shared library in one C++ library.",
    implementation = _op_set_impl,
    attrs = {
        "companions": attr.label_list(doc = "Shared libraries that `library` needs.", allow_files = True),
        "exports": attr.label_list(providers = [CcInfo], doc = "With the cc_import of `library`."),
        "headers": attr.label(providers = [OpSetInfo]),
        "library": attr.label(allow_single_file = True),
    },
)

def _python_package_impl(ctx):
    layout, inputs = {}, []
    for name, python, library in ctx.attr.op_set[OpSetInfo].packages.to_list():
        if name not in ctx.attr.builtin_sets:  # Those are part of `opforge`.
            layout[name] = python.path + "/" + name
            layout[name + "/" + library.basename] = library.path
            inputs += [python, library]
    return make_site(ctx, layout, inputs, deps = [ctx.attr._opforge])

python_package = rule(
    doc = "The Python packages of a set and of the sets that it sees.",
    implementation = _python_package_impl,
    attrs = SITE_ATTRS | {
        "builtin_sets": attr.string_list(),
        "op_set": attr.label(providers = [OpSetInfo]),
        "_opforge": attr.label(default = "//ops:opforge"),
    },
)

def _example_arguments_impl(ctx):
    info = ctx.attr.op_set[OpSetInfo]
    arguments = [file.short_path for file in info.schemas] + ["--name=" + info.name]
    arguments += ["--dep=" + name for name, _ in info.generated.to_list()[:-1]]
    file = ctx.actions.declare_file(ctx.label.name + ".json")
    ctx.actions.write(file, json.encode(arguments))
    return DefaultInfo(files = depset([file]), runfiles = ctx.runfiles([file] + info.schemas))

example_arguments = rule(
    doc = "A JSON file of the arguments with which `opforge test` finds a set in the runfiles.",
    implementation = _example_arguments_impl,
    attrs = {"op_set": attr.label(providers = [OpSetInfo])},
)
