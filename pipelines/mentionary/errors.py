"""Users are meant to see these exceptions."""

import errno


class MentionaryError(Exception):
    """A mistake or a fault that the user can put right. Its message gives the cause and the cure."""


class Unavailable(MentionaryError):
    """The registry, the cluster or the dump site does not answer. The same call may work later."""


class Damaged(MentionaryError):
    """A stored file is missing, or cannot be read."""


class Outdated(Damaged):
    """A release cannot be opened, since it is in a form, or from a normaliser, that this version does not have."""


_FULL_DISK = "The disk is full, so {} cannot be written. Free some space"
_OPEN_FILES = "Too many files are open to use {}. Raise the limit, as with `ulimit -n 4096`"
_NO_MEMORY = "There is too little memory to use {}. Free some, or use fewer workers"
_SHORTAGES = {
    errno.ENOSPC: _FULL_DISK,
    errno.EDQUOT: _FULL_DISK,
    errno.EMFILE: _OPEN_FILES,
    errno.ENFILE: _OPEN_FILES,
    errno.ENOMEM: _NO_MEMORY,
}


def shortage(cause: object, path: object) -> OSError | None:
    """Returns the error to raise if a cause is a lack of disk, memory or open files, which is no fault of the file."""
    number = errno.ENOMEM if isinstance(cause, MemoryError) else getattr(cause, "errno", None)
    if number not in _SHORTAGES:
        return None
    return OSError(f"{_SHORTAGES[number].format(path)}, and run the same command again.")
