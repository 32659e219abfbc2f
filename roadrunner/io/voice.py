"""How a run tells of what is not an error: in the library as warnings, and in the command on standard error."""

from roadrunner.errors import warn


class Voice:
    """The library's. The command has its own words for each kind."""

    def __init__(self) -> None:
        self._encodings: set[str] = set()

    def _say(self, text: str) -> None:
        warn(text)

    def guessed(self, encoding: str | None, name: str) -> None:
        """Once for each encoding."""
        if encoding and encoding not in self._encodings:
            self._encodings.add(encoding)
            self._guess(encoding, name)

    def _guess(self, encoding: str, name: str) -> None:
        self._say(f"{name}: its encoding was guessed to be {encoding}; pass encoding= if that is wrong")

    def skipped(self, name: str, cause: str) -> None:
        self._say(f"{name} was skipped: {cause}")

    def left_out(self, name: str, cause: str) -> None:
        self._say(f"{name} was left out: {cause}")

    def warning(self, text: str) -> None:
        """Data is missing, or not as it was asked for."""
        self._say(text)

    def note(self, text: str) -> None:
        """A choice that the user may want to correct."""
        self._say(text)

    def progress(self, text: str) -> None:
        """What went well."""


class Silence(Voice):
    """For a trial."""

    def _say(self, text: str) -> None:
        pass
