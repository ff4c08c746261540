"""The exceptions that users are meant to see."""


class MentionaryError(Exception):
    """A mistake or fault that the user can mend. Its message gives the cause and the cure."""


class Unavailable(MentionaryError):
    """The registry, the cluster or the dump site does not answer. The same call may work later."""


class Damaged(MentionaryError):
    """A stored file is missing, or cannot be read."""


class Outdated(Damaged):
    """A release was built by a version that came before the first published one, and cannot be opened."""
