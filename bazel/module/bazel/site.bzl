"""Lays out Python packages in a folder, without rules_python."""

SITE_ATTRS = {}

# The installed command reads a Python environment that Bazel knows nothing of.
COMMAND_REQUIREMENTS = {"local": "1"}

_COPY = """
site=$1
shift
while (($#)); do
  mkdir -p "$(dirname "$site/$1")" && cp -RL --no-preserve=mode "$2" "$site/$1" || exit
  shift 2
done
"""

# buildifier: disable=unused-variable
def make_site(ctx, layout, inputs, deps = []):
    """Makes the folder `<name>.site`.

    Args:
      ctx: The rule's context.
      layout: Path in the folder -> path of a file or folder among `inputs`.
      inputs: A list of Files.
      deps: Not needed, as opforge is installed.

    Returns:
      The rule's providers.
    """
    site = ctx.actions.declare_directory(ctx.label.name + ".site")
    ctx.actions.run_shell(
        command = _COPY,
        arguments = [site.path] + [path for pair in layout.items() for path in pair],
        inputs = inputs,
        outputs = [site],
        mnemonic = "OpforgeSite",
        use_default_shell_env = True,
    )
    return [DefaultInfo(files = depset([site]), runfiles = ctx.runfiles([site]))]
