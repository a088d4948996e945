"""Failures that we expect. The command line prints each as one line, so a message says what is wrong and the fix."""


class ReflectordError(Exception):
    """The work could not be done."""

    exit_code = 1


class InputError(ReflectordError):
    """A flag, a setting or a file that the user supplied cannot be used."""

    exit_code = 2
