"""The largest schemas that the generator reads. Past these it refuses at once."""

FILE_BYTES = 16 << 20
YAML_DEPTH = 64
ALIAS_EXPANSION = 4_000_000
"""Characters that aliases may add to one file. Every node counts as `NODE_WEIGHT` more."""
NODE_WEIGHT = 16
VERSION = 65_534
FROM_INT = 64
NAME_LENGTH = 200
TYPE_DEPTH = 16
"""Lists, optionals and structs inside one another, and families that extend one another."""
STRUCT_FIELDS = 4096
"""Fields of one struct, with those of the structs that it holds."""
EXAMPLE_CHARACTERS = 100_000
EXAMPLE_DEPTH = 40
PATTERN_PARTS = 256
PATTERN_COMMUTATIVE_CALLS = 16
"""Each doubles the ways in which a pattern may match."""
