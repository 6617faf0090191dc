"""Errors whose messages are written for users."""

import errno

_PATH_ERRORS = (FileNotFoundError, PermissionError, NotADirectoryError, IsADirectoryError)
_PERMANENT_ERRNOS = (errno.ELOOP, errno.ENAMETOOLONG, errno.EBADMSG)


class ProfileError(Exception):
    """A profile cannot be found, read or converted."""


class InaccessibleError(ProfileError):
    """A profile's file is missing, forbidden to this user, or in a corrupt archive."""


class TransientError(ProfileError):
    """The cause is in the machine or the network, not in the file, so a retry may succeed."""


class EntryRemovedError(TransientError):
    """A cache entry, or a file of a running conversion, was deleted before it was used."""


class UsageError(ValueError):
    """A request or an argument asks for something that makes no sense."""


class NotFoundError(UsageError):
    """A request names a profile, slice or step that does not exist."""


def check_limit(count: int, limit: int, label: str) -> None:
    """Raise `ProfileError` if `count`, a number of `label` in a profile, exceeds `limit`."""
    if count > limit:
        raise ProfileError(f"it has too many {label}; the limit is {limit:,}")


def is_transient(error: Exception) -> bool:
    """Return whether `error` reports an exhausted resource or an I/O failure."""
    if isinstance(error, OSError):
        return error.errno not in _PERMANENT_ERRNOS and not isinstance(error, _PATH_ERRORS)
    # Python has no exception type for a thread that cannot start.
    is_thread_error = isinstance(error, RuntimeError) and "start new thread" in str(error)
    return is_thread_error or isinstance(error, MemoryError | TransientError)


def format_error(error: Exception) -> str:
    """Return the cause of `error`, without an error number or a path."""
    if isinstance(error, MemoryError):
        return "there is not enough memory"
    return getattr(error, "strerror", None) or str(error) or type(error).__name__
