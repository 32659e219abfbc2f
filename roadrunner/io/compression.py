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

# Zstandard may start with a frame that decoders skip.
_MAGIC = re.compile(
    rb"(?P<gzip>\x1f\x8b)|(?P<bz2>BZh[1-9]1AY)|(?P<xz>\xfd7zXZ\0)|(?P<zstd>\x28\xb5\x2f\xfd|[\x50-\x5f]\x2a\x4d\x18)"
)
_MAGIC_BYTES = 8
# Tapes and xz put zeros after a stream, and some servers a line end.
_PADDING = b"\0\r\n"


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


class Unpacked(io.RawIOBase):
    """A file's contents as a stream, unpacked if they are compressed. Damage raises one of `DAMAGE`."""

    def __init__(self, file: IO[bytes], limits: Limits, packed_size: int | None = None) -> None:
        start = file.tell()
        self.compression = compression_of(file.read(_MAGIC_BYTES))
        self._packed_size = file.seek(0, io.SEEK_END) if packed_size is None else packed_size
        file.seek(start)
        self._limits = limits
        self._position = 0
        self._stream = _Streams(file, self.compression) if self.compression else file

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        data = self.read(len(buffer))
        buffer[: len(data)] = data
        return len(data)

    def read(self, size: int = BLOCK_BYTES) -> bytes:
        """Up to `size` bytes; none only at the end."""
        try:
            data = self._stream.read(min(size, BLOCK_BYTES)) if size else b""
        except (*DAMAGE, PageError):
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
        check_unpacked(position, self._packed_size, self._limits)

    def entry_at(self, position: int) -> int | None:
        """The offset in the file from which unpacking yields this position first. Ask in rising order."""
        return self._stream.entry_at(position) if isinstance(self._stream, _Streams) else position


class _Streams:
    """The compressed streams of a file, one after another.

    `bz2.open` and `lzma.open` take padding or a damaged later stream for the end of the file, and `gzip.open` does
    not tell where a stream starts, which a worker needs to jump to a WARC record.
    """

    def __init__(self, file: IO[bytes], compression: str) -> None:
        self._file, self._compression = file, compression
        self._position = 0
        self._starts = {0: file.tell()}
        self._input = b""
        self._stream = _decompressor(compression)

    def read(self, size: int) -> bytes:
        while True:
            if self._stream.eof and not self._start_next():
                return b""
            stream = self._stream
            # zlib hands back the input that it has not used; the others keep it.
            is_hungry = not self._input and getattr(stream, "needs_input", True)
            packed = self._file.read(BLOCK_BYTES) if is_hungry else self._input
            data: bytes = stream.decompress(packed, size)
            self._input = stream.unused_data if stream.eof else getattr(stream, "unconsumed_tail", b"")
            self._position += len(data)
            if data:
                return data
            if is_hungry and not packed and not stream.eof:
                raise EOFError("the compressed data ends early")

    def _start_next(self) -> bool:
        self._input = self._input.lstrip(_PADDING)
        while not self._input:
            if not (block := self._file.read(BLOCK_BYTES)):
                return False
            self._input = block.lstrip(_PADDING)
        self._starts[self._position] = self._file.tell() - len(self._input)
        self._stream = _decompressor(self._compression)
        return True

    def entry_at(self, position: int) -> int | None:
        self._starts = {start: offset for start, offset in self._starts.items() if start >= position}
        return self._starts.get(position)


def _decompressor(compression: str) -> Any:
    if compression == "gzip":
        return zlib.decompressobj(zlib.MAX_WBITS | 16)
    if compression == "bz2":
        return importlib.import_module("bz2").BZ2Decompressor()
    if compression == "xz":
        lzma = importlib.import_module("lzma")
        return lzma.LZMADecompressor(lzma.FORMAT_XZ)
    return _optional("Zstandard", "compression.zstd", "backports.zstd").ZstdDecompressor()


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


def _optional(title: str, *modules: str) -> Any:
    for module in modules:
        try:
            return importlib.import_module(module)
        except ImportError:
            continue
    raise PageError(f"the data is compressed with {title}; run: pip install {modules[-1]}")
