"""What opforge raises. Each class is an `Error`, and also the built-in that one would expect."""


class Error(Exception):
    """Anything that opforge refuses."""


class InvalidValueError(Error, ValueError):
    """A value that is not allowed, a malformed file, or input past a limit."""


class WrongTypeError(Error, TypeError):
    """A Python object of the wrong kind, an unknown keyword or a missing argument."""


class TypeCheckError(InvalidValueError, WrongTypeError):
    """A program whose types do not fit, or cannot be inferred."""


class NotFoundError(Error, KeyError):
    """No op, struct, function or attribute has that name."""

    def __str__(self) -> str:
        return Exception.__str__(self)  # KeyError would put the message in quotes.


class OutOfRangeError(Error, IndexError):
    """An index beyond the end."""


class BadAttributeError(Error, AttributeError):
    """An assignment to a frozen object, or a name that `ops` or `attrs` lacks."""


class UnsupportedError(Error, NotImplementedError):
    """An op that cannot run, or a construct that opforge lacks."""


class OutOfMemoryError(Error, MemoryError):
    """A tensor that is too large to allocate."""


class ExportError(Error, BufferError):
    """A tensor that cannot be handed over in the way that was asked for."""


class FileError(Error, OSError):
    """A file that cannot be read or written."""


class MissingFileError(FileError, FileNotFoundError):
    """A path that leads nowhere."""


class LoadError(Error, ImportError):
    """An op set that cannot be loaded. The registry is as it was."""


class DifferenceError(Error, AssertionError):
    """Two programs that `compare` has run give different results."""


def _describe(value: object) -> str:
    """`value` for a message: its repr, cut short."""
    import reprlib

    limits = reprlib.Repr()
    limits.maxstring = limits.maxother = 80
    limits.maxlevel = 3
    try:
        return limits.repr(value)
    except ValueError:  # Python refuses to print an int with thousands of digits.
        return f"a huge {type(value).__name__}"


def _add_note(error: BaseException, note: str) -> None:
    """Adds the note once, however often the same exception is raised."""
    if note not in getattr(error, "__notes__", ()):
        error.add_note(note)
