"""The one exception that users are meant to see."""


class MentionaryError(Exception):
    """A mistake or fault that the user can mend. Its message gives the cause and the cure."""
