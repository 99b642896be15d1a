"""The exceptions of the package."""


class HicError(Exception):
    """Base of every error that a user can cause. Its text is a sentence fit to show."""


class MissingArgumentError(HicError):
    """A file does not say something that the caller must; ``arguments`` names what."""

    def __init__(self, message: str, arguments: tuple[str, ...] = ()) -> None:
        super().__init__(message)
        self.arguments = arguments


class UnknownLayoutError(HicError):
    """A text file's layout is unknown or in doubt. Naming its format or columns is the way out."""


class TooLargeError(HicError):
    """A job was refused because it would not fit in memory."""


class Cancelled(Exception):
    """Raised inside an analysis once its `Monitor` is cancelled."""
