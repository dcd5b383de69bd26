"""The built-in sets, whose libraries are linked from where they are installed."""

load("@opforge_sets//:sets.bzl", "BUILTIN_SETS", "LIB", "LIBRARY_NAME", "MODEL_FOLDER")
load("@rules_cc//cc/common:cc_common.bzl", "cc_common")
load("@rules_cc//cc/common:cc_info.bzl", "CcInfo")
load(":generate.bzl", "OpSetInfo")

def _linking(ctx, paths, inputs = []):
    """Loading a set registers it, so it must stay in a program that names none of its symbols."""
    linker_input = cc_common.create_linker_input(
        owner = ctx.label,
        user_link_flags = ["-Wl,--push-state,--no-as-needed"] + paths + ["-Wl,--pop-state"],
        additional_inputs = depset(inputs),
    )
    own = CcInfo(linking_context = cc_common.create_linking_context(linker_inputs = depset([linker_input])))
    return cc_common.merge_cc_infos(cc_infos = [own, ctx.attr._runtime[CcInfo]])

def _library(name):
    return LIB + "/" + LIBRARY_NAME.format(name)

def _installed_set_impl(ctx):
    name = ctx.label.name
    return [
        OpSetInfo(generated = depset(), libraries = [], name = name, packages = depset(), python = None, schemas = []),
        _linking(ctx, [_library(each) for each in [name] + BUILTIN_SETS[name]]),
    ]

installed_set = rule(
    implementation = _installed_set_impl,
    attrs = {"_runtime": attr.label(default = "//runtime")},
)

# $1 lists the sets that are used and $2 is the output. Then come each set's name and line.
_LINK_IF_USED = """
used=$1
exec >"$2"
echo "/* The built-in sets that are used. */"
while shift 2 && (($#)); do
  if grep -qx "$1" "$used"; then echo "$2"; fi
done
"""

def _used_sets_impl(ctx):
    info = ctx.attr.headers[OpSetInfo]
    script = ctx.actions.declare_file(ctx.label.name + ".ld")
    line = 'INPUT(AS_NEEDED("{}"))' if ctx.attr.as_needed else 'INPUT("{}")'
    arguments = ["/".join([info.python.path, info.name, MODEL_FOLDER, "links"]), script.path]
    for offered in ctx.attr.offered:
        arguments += [offered[OpSetInfo].name, line.format(_library(offered[OpSetInfo].name))]
    ctx.actions.run_shell(
        command = _LINK_IF_USED,
        arguments = arguments,
        inputs = [info.python],
        outputs = [script],
        mnemonic = "OpforgeUses",
        use_default_shell_env = True,
    )
    return _linking(ctx, [script.path], [script])

used_sets = rule(
    doc = "Links those of the offered sets that a set's schemas turn out to use.",
    implementation = _used_sets_impl,
    attrs = {
        "as_needed": attr.bool(),
        "headers": attr.label(providers = [OpSetInfo]),
        "offered": attr.label_list(providers = [OpSetInfo]),
        "_runtime": attr.label(default = "//runtime"),
    },
)
