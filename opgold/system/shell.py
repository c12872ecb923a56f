"""A command line that a user gives as the value of a flag."""

import shlex

from opgold.system.errors import InputError, describe


def shell_words(command: str, flag: str, advice: str = "") -> list[str]:
    """There is at least one. `advice` ends the message for an empty command."""
    try:
        words = shlex.split(command)
    except ValueError as error:
        raise InputError(f"{flag} {describe(command)}: {str(error).lower()}") from None
    if not words:
        raise InputError(f"{flag} is empty" + (f"; {advice}" if advice else ""))
    return words
