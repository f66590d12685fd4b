"""The error that users see, and helpers for its wording."""

import re
from collections.abc import Iterable

# The exit statuses of a job that has told the user what went wrong, and of one that can be carried on.
EXPLAINED = 3
STOPPED = 75


class VoicemillError(Exception):
    """A fault that the user can mend. The message says what is wrong, where, and what to do."""

    status = EXPLAINED


class Stopped(VoicemillError):
    """Work was stopped from outside, and is saved."""

    status = STOPPED


def some(items: Iterable[object], limit: int = 10, separator: str = ", ") -> str:
    """List the first few items, and count the rest."""
    names = [str(item) for item in items]
    rest = [f"and {len(names) - limit} more"] if len(names) > limit else []
    return separator.join(names[:limit] + rest)


def count(number: int, noun: str) -> str:
    return f"{number} {noun}{'' if number == 1 else 's'}"


def check_format(found: object, known: int, source: object) -> None:
    """Refuse a stored file of a format after `known`. Whoever raises that goes on reading the older ones."""
    if not re.fullmatch("[1-9][0-9]{0,8}", str(found)):
        raise VoicemillError(f"{source} gives its format version as {found}. It should be {known}.")
    if int(str(found)) > known:
        raise VoicemillError(
            f"{source} has format version {found}, and this Voicemill reads version {known}. "
            "Upgrade Voicemill."
        )
