"""Output files that appear whole or not at all: written beside their place, then renamed into it."""

from __future__ import annotations

import errno
import io
import os
import stat
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, BinaryIO

from roadrunner.errors import RoadrunnerError

# Large enough that system calls do not show in a profile.
_BUFFER_BYTES = 1 << 16
# How much of the name a draft repeats. At four bytes a character it stays under the usual limit of 255 bytes.
_DRAFT_NAME_CHARACTERS = 40
# Linux gives up on a chain of symbolic links at this length.
_MOST_LINKS = 40

_REMEDIES = {
    errno.ENOENT: "Create its folder first, or choose another path.",
    errno.ENOSPC: "Free some space, or write to another disk.",
    errno.EDQUOT: "Free some space, or write to another disk.",
    errno.EACCES: "Check the permissions of the file and its folder, or choose another path.",
    errno.EISDIR: "Give the name of a file.",
}


@contextmanager
def whole_file(path: Path) -> Iterator[BinaryIO]:
    """A stream whose bytes become `path` when the block ends well. Otherwise `path` is left as it was."""
    with whole_files([path]) as (stream,):
        yield stream


@contextmanager
def whole_files(paths: Sequence[Path]) -> Iterator[list[BinaryIO]]:
    """Like `whole_file`, but no file appears until all of them are safely on disk."""
    drafts = [_Draft(path) for path in paths]
    try:
        yield [draft.open() for draft in drafts]
        for draft in drafts:
            draft.finish()
        for draft in drafts:
            draft.publish()
    finally:
        for draft in drafts:
            draft.discard()


def check_writable(path: Path, *, folder: bool = False) -> None:
    """Fail now as writing would fail later, and leave nothing behind."""
    with reporting(path):
        exists, is_folder = path.exists(), path.is_dir()
        if exists and not is_folder and not path.is_file():
            return  # Opening a pipe would wait for its reader, and closing it would send that away.
    if folder and exists and not is_folder:
        raise _not_a_folder(path)
    draft = _Draft(path / "table" if folder and is_folder else path)
    try:
        draft.open()
    finally:
        draft.discard()


def new_file(path: Path, fill: Callable[[BinaryIO], object]) -> bool:
    """Like `whole_file`, but never in place of another file. False if one has appeared, or that cannot be ruled out."""
    draft = _Draft(path)
    try:
        fill(draft.open())
        draft.finish()
        return draft.publish_if_new()
    finally:
        draft.discard()


def refuse_terminal(stream: BinaryIO, path: Path) -> None:
    if stream.isatty():
        raise RoadrunnerError(f"Cannot write a binary format to the terminal {path}. Name a file with -o.")


@contextmanager
def scratch_folder() -> Iterator[Path]:
    import tempfile

    with reporting("a temporary folder"):
        folder = tempfile.TemporaryDirectory(prefix="roadrunner-", ignore_cleanup_errors=True)
    with folder as name:
        yield Path(name)


def _not_a_folder(path: Path) -> RoadrunnerError:
    return RoadrunnerError(f"Cannot write into {path}: it is not a folder. Give the name of a folder.")


@contextmanager
def output_folder(path: Path) -> Iterator[None]:
    """Make the folder if it is missing, and take it away again if the block fails."""
    with reporting(path):
        made = not path.exists()
        if made:
            path.mkdir()
        elif not path.is_dir():
            raise _not_a_folder(path)
    try:
        yield
    except BaseException:
        if made:
            with suppress(OSError):
                path.rmdir()
        raise


@contextmanager
def reporting(target: Path | str) -> Iterator[None]:
    """Turn a failure to write into an error with a remedy. A closed pipe passes: the reader has seen enough."""
    try:
        yield
    except BrokenPipeError:
        raise
    except OSError as error:
        remedy = _REMEDIES.get(error.errno or 0, "Choose another path.")
        raise RoadrunnerError(f"Cannot write {target}: {error.strerror or error}. {remedy}") from error


class _File(io.FileIO):
    """Reports its own failures, so that an OSError from the caller's other work is not blamed on the output."""

    def __init__(self, descriptor: int, path: Path, *, direct: bool) -> None:
        super().__init__(descriptor, "w")
        self._path = path
        self._direct = direct
        self.abandoned = False

    def write(self, data: Any, /) -> int:
        if self.abandoned:
            return len(data)
        with reporting(self._path):
            return super().write(data)

    def seekable(self) -> bool:
        # /dev/null and a descriptor opened by `>>` accept a seek and then ignore it.
        return not self._direct


class _Draft:
    """One output on its way to its place."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._place = Path(os.path.realpath(path))
        self._temporary: Path | None = None
        self._file: _File | None = None

    def open(self) -> BinaryIO:
        with reporting(self._path):
            descriptor = self._descriptor()
            self._file = _File(descriptor, self._path, direct=self._temporary is None)
        self._stream = io.BufferedWriter(self._file, _BUFFER_BYTES)
        return self._stream

    def _descriptor(self) -> int:
        inherited = _inherited_descriptor(self._path)
        if inherited is not None:
            return os.dup(inherited)
        flags = os.O_WRONLY | getattr(os, "O_BINARY", 0)
        try:
            earlier = self._path.stat()
        except FileNotFoundError:
            earlier = None
        if earlier is not None and not stat.S_ISREG(earlier.st_mode):
            return os.open(self._path, flags)
        if earlier is not None and not os.access(self._path, os.W_OK):
            # A rename would get past the file's write protection.
            raise PermissionError(errno.EACCES, os.strerror(errno.EACCES))
        name = f".{self._place.name[:_DRAFT_NAME_CHARACTERS]}.{os.urandom(6).hex()}.part"
        self._temporary = self._place.parent / name
        descriptor = os.open(self._temporary, flags | os.O_CREAT | os.O_EXCL, 0o666)
        if earlier is not None:
            # One by one, since a process that may not give the file away may still set its group.
            for owner in ((-1, earlier.st_gid), (earlier.st_uid, -1)) if hasattr(os, "fchown") else ():
                with suppress(OSError):
                    os.fchown(descriptor, *owner)
            with suppress(OSError):  # Some file systems have no permissions.
                self._temporary.chmod(stat.S_IMODE(earlier.st_mode))
        return descriptor

    def finish(self) -> None:
        with reporting(self._path):
            if not self._stream.closed:
                self._stream.flush()
                if self._temporary is not None:
                    # Without this, a power cut could keep the rename and lose the bytes.
                    os.fsync(self._stream.fileno())
            self._stream.close()

    def publish(self) -> None:
        if self._temporary is not None:
            with reporting(self._path):
                self._temporary.replace(self._place)
            self._temporary = None

    def publish_if_new(self) -> bool:
        try:
            if self._temporary is not None:
                os.link(self._temporary, self._place)  # Unlike a rename, this fails if the name is taken.
        except OSError:
            return False
        return True

    def discard(self) -> None:
        if self._file is not None:
            # Buffered bytes are dropped: flushing them could fail again, or block on a pipe.
            self._file.abandoned = True
            with suppress(OSError):
                self._file.close()
        if self._temporary is not None:
            with suppress(OSError):
                self._temporary.unlink()


def _inherited_descriptor(path: Path) -> int | None:
    """The descriptor behind a path such as /dev/stdout. Even if it leads to a plain file, that is the shell's."""
    for _ in range(_MOST_LINKS):
        if path.name.isdecimal() and os.path.realpath(path.parent) in ("/dev/fd", f"/proc/{os.getpid()}/fd"):
            return int(path.name)
        if not path.is_symlink():
            break
        path = path.parent / path.readlink()
    return None
