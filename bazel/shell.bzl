"""Writing shell commands."""

def quoted(word):
    """The text or path as one word."""
    return "'" + str(word).replace("'", "'\\''") + "'"
