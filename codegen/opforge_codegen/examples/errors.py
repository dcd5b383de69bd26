"""Tells the runtime's errors apart.

The class of an error does not say whose fault it is. A body of the wrong type is a TypeCheckError,
as is a body that refuses its inputs. A kernel that throws gives a plain Error, as does one that
returns a status such as `absl::InternalError`. So these read the message.
"""

from __future__ import annotations

import opforge as of


def contradicts_rule(error: of.Error) -> bool:
    """Whether a body or a kernel gave another type than the rule."""
    return "but the rule gives" in str(error)


def lacks_arithmetic(error: of.Error) -> bool:
    """Whether a kernel met a dtype that can only be stored."""
    return "cannot be computed on elements of dtype" in str(error)


def is_mistake(error: of.Error) -> bool:
    """A kernel may refuse values, such as an index out of range. It may not throw."""
    is_thrown = any(words in str(error) for words in ("the kernel failed", "the kernel threw"))
    return (is_thrown or contradicts_rule(error)) and not lacks_arithmetic(error)


def is_from_inner_call(error: of.Error) -> bool:
    """Whether an op that a body calls refused, rather than the body's own code.

    Only such an error has a second line, which shows the call.
    """
    return "\n" in str(error)
