"""Users are meant to see these exceptions."""


class MentionaryError(Exception):
    """This is a mistake or a fault that the user can put right. Its message gives the cause and the cure."""


class Unavailable(MentionaryError):
    """The registry, the cluster or the dump site does not answer. The same call may work later."""


class Damaged(MentionaryError):
    """A stored file is missing, or cannot be read."""


class Outdated(Damaged):
    """A release cannot be opened, since it is in a form, or from a normaliser, that this version does not have."""
