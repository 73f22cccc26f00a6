"""The errors that a user can cause, each with the exit status of its command."""


class FairslateError(Exception):
    """A failure whose message says what is wrong, where, and what to do."""

    exit_status = 2


class InputError(FairslateError, ValueError):
    """Bad input or usage."""


class ModelError(FairslateError):
    """A language model could not be reached, or its budget ran out."""

    exit_status = 3
