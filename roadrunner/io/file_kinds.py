"""Tell pages and archives from the other files that a crawler or a browser leaves behind."""

import codecs
import re
from typing import Literal

from roadrunner.errors import PageError
from roadrunner.page.regexes import regex

# Records are files that may hold pages or any other data: JSON, JSON Lines, Parquet and HAR.
Kind = Literal["page", "archive", "records", "other", "unknown"]

# Room for a licence comment or a server's warning before the first tag.
SNIFF_BYTES = 4096
# Compressed or random data has one control byte in ten; text has next to none.
_BINARY_SHARE = 1 / 32
_CONTROLS = bytes(set(range(32)) - set(b"\t\n\f\r\x1b"))
# UTF-32 comes first, because its little-endian mark starts with that of UTF-16.
_WIDE_MARKS = {
    codecs.BOM_UTF32_LE: "utf-32",
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
}

_COMPRESSED = {"gz", "bz2", "xz", "zst"}
_KINDS: dict[str, Kind] = {
    **dict.fromkeys(("html", "htm", "xhtml", "xht", "shtml", "mhtml", "mht"), "page"),
    **dict.fromkeys(("zip", "tar", "tgz", "tbz", "tbz2", "txz", "tzst", "warc", "wacz", "arc"), "archive"),
    **dict.fromkeys(("har", "json", "jsonl", "ndjson", "jl", "parquet"), "records"),
    # Some of these hold HTML in their text, or are zip files, and would pass for more than they are.
    **dict.fromkeys(("avif", "bmp", "gif", "ico", "jpeg", "jpg", "png", "svg", "webp", "mp3", "mp4", "webm"), "other"),
    **dict.fromkeys(("css", "js", "mjs", "map", "eot", "otf", "ttf", "woff", "woff2", "pdf", "md", "py"), "other"),
    **dict.fromkeys(("csv", "tsv", "sqlite", "db", "xlsx", "docx", "pages", "log"), "other"),
}
# What macOS adds to the archives that it makes.
SYSTEM_FOLDER = "__MACOSX"
# What browsers in various languages add to a page's name, for the folder with its images and frames.
_ASSET_SUFFIXES = ("_files", ".files", "-Dateien", "_fichiers", "_archivos", "_arquivos", "_bestanden", "_pliki")

_STARTS_AS_HTML = regex(
    rb"(?is)(?:\s|<\?[^>]*+>|<!--.*?-->)*+"
    rb"<(?:!doctype\s+html|html|head|body|meta|title|link|base|script|style|div|span|table|form|center|font"
    rb"|h[1-6]|[abp]|br|[duo]l|main|header|nav|section|article)[\s/>]"
)
# Something ahead of the page, unless the file is JSON that quotes one.
_HTML_FOLLOWS = regex(rb"(?is)(?!\s*[\[{])[^\0]*?<(?:!doctype\s+html|html)[\s>]")
# How files of other formats start. The first that matches counts.
_FORMATS = {
    "zip": rb"PK\x03\x04|PK\x05\x06",
    "WARC": rb"WARC/",
    "ARC": rb"filedesc://",
    "tar": rb"(?s).{257}ustar[\0 ]",
    "Parquet": rb"PAR1",
    "HAR": rb'\s*\{\s*"log"\s*:\s*\{',
    "JSON Lines": rb'\s*\{[ \t]*"',
    "JSON": rb'\s*(?:\{\s*"|\[\s*[\[{"])',
    "MHTML": rb"(?i)From: [<\"]|(?:[\w-]+:.*\n(?:[ \t].*\n)*)*?(?:MIME-Version:|Content-Type: *multipart/related)",
    "XML": rb"(?s)(?:\s|<\?[^>]*+>|<!--.*?-->)*+<(?:rss|feed|rdf:RDF|urlset|sitemapindex|!DOCTYPE (?:rss|svg))[\s>]",
    "PDF": rb"%PDF-",
    "binary data": rb"\x89PNG|\xff\xd8\xff|GIF8[79]a|\x1f\x8b",
}
ARCHIVE_FORMATS = ("zip", "WARC", "ARC", "tar", "Parquet", "HAR", "JSON Lines", "JSON")
_USUAL_STARTS, _USUAL_START_BYTES = (b"<!doctype html", b"<html"), 64


def extension_of(name: str) -> str:
    """In lower case, and without that of a compression: `warc` for `a.WARC.gz`."""
    stem, dot, extension = name.lower().rpartition(".")
    if extension in _COMPRESSED:
        stem, dot, extension = stem.rpartition(".")
    return extension if dot else ""


def kind_by_name(name: str) -> Kind:
    """What a file's name, without its folder, says that it is."""
    return _KINDS.get(extension_of(name), "unknown")


def kind_in_folder(name: str) -> Kind:
    """Like `kind_by_name`, for a file that the user did not name. Hidden files are mostly the system's."""
    kind = kind_by_name(name)
    return "other" if name.startswith(".") and (kind != "page" or name.startswith("._")) else kind


def is_system_folder(name: str) -> bool:
    return name == SYSTEM_FOLDER or (name.startswith(".") and name not in (".", ".."))


def is_asset_folder(name: str) -> bool:
    return name.endswith(_ASSET_SUFFIXES)


def starts_as_html(data: bytes | str) -> bool:
    return _STARTS_AS_HTML.match(_start_of(data)) is not None


def looks_like_html(data: bytes | str) -> bool:
    return starts_as_html(data) or _HTML_FOLLOWS.match(_start_of(data)) is not None


def format_of(data: bytes | str) -> str | None:
    """The format that a file's first bytes announce, as messages name it. None for HTML and for plain text."""
    if isinstance(data, bytes) and data[:_USUAL_START_BYTES].lstrip().lower().startswith(_USUAL_STARTS):
        return None
    if _STARTS_AS_HTML.match(head := _start_of(data)):
        return None
    for name, start in _FORMATS.items():
        if re.match(start, head):
            return name
    controls = len(head) - len(head.translate(None, _CONTROLS))
    return "binary data" if controls > len(head) * _BINARY_SHARE and not starts_as_html(head) else None


def not_html(format: str) -> PageError:
    remedy = "name the file itself, unpacked" if format in ARCHIVE_FORMATS else "leave it out, or save the page as HTML"
    return PageError(f"it is {format}, not an HTML page; {remedy}")


def _start_of(data: bytes | str) -> bytes:
    """The first bytes, with no byte-order mark and with ASCII as ASCII."""
    head = (data if isinstance(data, bytes) else data[:SNIFF_BYTES].encode(errors="replace"))[:SNIFF_BYTES]
    for mark, encoding in _WIDE_MARKS.items():
        if head.startswith(mark):
            return head.decode(encoding, "replace").encode()
    return head.removeprefix(codecs.BOM_UTF8)
