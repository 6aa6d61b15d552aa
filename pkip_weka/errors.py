"""What the library raises and warns. Every message is one line: place, cause, remedy."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager


class PKIPError(Exception):
    """Base of every error that the user can mend."""


class InputError(PKIPError, ValueError):
    """A file, a bank or an option cannot be used."""


class SetupError(PKIPError, RuntimeError):
    """The machine lacks something: Java, memory, a display, an extra, a writable folder."""


class PKIPWarning(UserWarning):
    """The work went on, but the user should know something, such as which rows were left out."""


def note(message: str) -> None:
    """Warn the caller; the command shows it on stderr."""
    warnings.warn(message, PKIPWarning, stacklevel=3)


@contextmanager
def located(place: object) -> Iterator[None]:
    """Put the place before the message of code that does not know it."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{place}: {error}") from error
