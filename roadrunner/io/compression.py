"""Unpack compressed streams, with a bound on what they may grow to."""

import importlib
import io
import re
import zlib
from typing import IO, Any, cast

from roadrunner.errors import PageError
from roadrunner.page.limits import Limits, check_size, megabytes

DAMAGE = (OSError, EOFError, zlib.error)
"""What reading an unreadable or damaged file raises."""

# Gzip shrinks real pages up to 20 times and xz a whole site about 100 times. Bombs start near 1,000.
_BOMB_RATIO = 250
# How much is read or unpacked at a time.
BLOCK_BYTES = 64 * 1024

_MAGIC = re.compile(rb"(?P<gzip>\x1f\x8b)|(?P<bz2>BZh[1-9]1AY)|(?P<lzma>\xfd7zXZ\0)|(?P<zstd>\x28\xb5\x2f\xfd)")
MAGIC_BYTES = 8


def compression_of(head: bytes) -> str | None:
    """The compression that a file's first bytes announce."""
    magic = _MAGIC.match(head)
    return magic.lastgroup if magic else None


def check_unpacked(size: int, packed_size: int, limits: Limits) -> None:
    """Raise PageError if an archive both passes the limit and has grown more than real pages do."""
    if size > limits.unpacked_bytes and size > packed_size * _BOMB_RATIO:
        raise PageError(
            f"the archive unpacks to more than {megabytes(limits.unpacked_bytes)} and over {_BOMB_RATIO} times its "
            "size; raise --max-unpacked-size if you trust it"
        )


class Unpacked:
    """A file's contents as a stream, unpacked if they are compressed. Damage raises one of `DAMAGE`."""

    def __init__(self, file: IO[bytes], limits: Limits) -> None:
        start = file.tell()
        self.compression = compression_of(file.read(MAGIC_BYTES))
        self._packed_size = file.seek(0, io.SEEK_END)
        file.seek(start)
        self._limits = limits
        self._position = 0
        self._stream: IO[bytes] | _GzipMembers = file
        if self.compression == "gzip":
            self._stream = _GzipMembers(file)
        elif self.compression:
            module = _zstd() if self.compression == "zstd" else importlib.import_module(self.compression)
            self._stream = module.open(file)

    def read(self, size: int) -> bytes:
        """Up to `size` bytes; none only at the end."""
        try:
            data = self._stream.read(min(size, BLOCK_BYTES))
        except DAMAGE:
            raise
        except Exception as error:  # Each compression library has an error class of its own.
            raise OSError(str(error)) from error
        self._position += len(data)
        self.expect(self._position)
        return data

    def read_up_to(self, size: int) -> bytes:
        """`size` bytes, or all that is left."""
        blocks = []
        while size > 0 and (block := self.read(size)):
            blocks.append(block)
            size -= len(block)
        return b"".join(blocks)

    def tell(self) -> int:
        return self._position

    def expect(self, position: int) -> None:
        """Refuse now if the stream may not grow to this position, and save the time to get there."""
        if self.compression:
            check_unpacked(position, self._packed_size, self._limits)

    def entry_at(self, position: int) -> int | None:
        """The offset in the file from which unpacking yields this position first. Ask in rising order."""
        if isinstance(self._stream, _GzipMembers):
            return self._stream.entry_at(position)
        return None if self.compression else position


class _GzipMembers:
    """Like `gzip.open`, but it knows where each member starts, which lets a worker jump to a WARC record."""

    def __init__(self, file: IO[bytes]) -> None:
        self._file = file
        self._position = 0
        self._starts = {0: file.tell()}
        self._input = b""
        self._member = zlib.decompressobj(zlib.MAX_WBITS | 16)

    def read(self, size: int) -> bytes:
        while True:
            self._input = self._input or self._file.read(BLOCK_BYTES)
            at_end = not self._input
            if self._member.eof:
                if at_end:
                    return b""
                # Tape and block devices pad with zeros.
                self._input = self._input.lstrip(b"\0")
                if not self._input:
                    continue
                self._starts[self._position] = self._file.tell() - len(self._input)
                self._member = zlib.decompressobj(zlib.MAX_WBITS | 16)
            data = self._member.decompress(self._input, size)
            self._input = self._member.unused_data if self._member.eof else self._member.unconsumed_tail
            self._position += len(data)
            if data:
                return data
            if at_end and not self._member.eof:
                raise EOFError("the compressed data ends early")

    def entry_at(self, position: int) -> int | None:
        self._starts = {start: offset for start, offset in self._starts.items() if start >= position}
        return self._starts.get(position)


def unpack_page(data: bytes, limits: Limits) -> bytes:
    """One page's bytes, unpacked if they are compressed."""
    if compression_of(data):
        data = Unpacked(io.BytesIO(data), limits).read_up_to(limits.page_bytes + 1)
        check_size(len(data), limits)
    return data


def undo_content_encoding(data: bytes, coding: str, limits: Limits) -> bytes:
    """An HTTP body without one content coding. Unpacking stops just past the page limit."""
    if coding == "deflate":
        # Servers disagree on whether deflate has a zlib header.
        has_header = data[:1] and data[0] & 0x0F == zlib.DEFLATED and int.from_bytes(data[:2]) % 31 == 0
        stream = zlib.decompressobj(zlib.MAX_WBITS if has_header else -zlib.MAX_WBITS)
        page, whole = stream.decompress(data, limits.page_bytes + 1), stream.eof
    elif coding == "br":
        page, whole = _unbrotli(data, limits.page_bytes + 1)
    else:
        # Gzip and Zstandard announce themselves.
        return unpack_page(data, limits)
    check_size(len(page), limits)
    check_unpacked(len(page), len(data), limits)
    if not whole:
        raise EOFError("the compressed data ends early")
    return page


def _unbrotli(data: bytes, size: int) -> tuple[bytes, bool]:
    brotli = _optional("Brotli", "brotli")
    stream = brotli.Decompressor()
    try:
        return cast(bytes, stream.process(data, output_buffer_limit=size)), stream.is_finished()
    except brotli.error as error:
        raise OSError(str(error)) from error
    except TypeError:
        raise PageError("this brotli release cannot bound its output; run: pip install --upgrade brotli") from None


def _zstd() -> Any:
    return _optional("Zstandard", "compression.zstd", "backports.zstd")


def _optional(title: str, *modules: str) -> Any:
    for module in modules:
        try:
            return importlib.import_module(module)
        except ImportError:
            continue
    raise PageError(f"the data is compressed with {title}; run: pip install {modules[-1]}")
