"""A template's arguments are parted by the pipes that stand outside links."""

from cython.cimports.mentionary.sources.wikipedia.kernels.text_buffer import Text, argument_end, place_of, value_start


def arguments(body: str) -> list[tuple[str, str]]:
    """Returns the name and value of each argument after the first pipe. A positional one has no name."""
    text, found = Text(body), []
    end = place_of(text, "|", 0, text.size)
    while end < text.size:
        start, end = end + 1, argument_end(text, end + 1, text.size)
        value = value_start(text, start, end)
        found.append((text.string(start, max(start, value - 1)).strip(), text.string(value, end).strip()))
    return found
