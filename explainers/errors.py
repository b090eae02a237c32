"""The one error that every interface shows to its user instead of a traceback."""


class InputError(ValueError):
    """A mistake in what a user supplied. The message names the cause and the remedy."""
