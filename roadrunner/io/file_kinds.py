"""Tell pages and archives from the other files that a crawler or a browser leaves behind."""

import re
from typing import Literal

from roadrunner.page.charset import start_of

Kind = Literal["page", "archive", "other", "unknown"]

# Room for a licence comment or a server's warning before the first tag.
SNIFF_BYTES = 4096

_COMPRESSED = {"gz", "bz2", "xz", "zst"}
_KINDS: dict[str, Kind] = {
    **dict.fromkeys(("html", "htm", "xhtml", "xht", "shtml"), "page"),
    **dict.fromkeys(("zip", "tar", "tgz", "tbz", "tbz2", "txz", "tzst", "warc"), "archive"),
    # Some of these hold HTML in their text, or are zip files, and would pass for more than they are.
    **dict.fromkeys(("avif", "bmp", "gif", "ico", "jpeg", "jpg", "png", "svg", "webp", "mp3", "mp4", "webm"), "other"),
    **dict.fromkeys(("css", "js", "mjs", "map", "eot", "otf", "ttf", "woff", "woff2", "pdf", "md", "py"), "other"),
    **dict.fromkeys(("csv", "tsv", "json", "jsonl", "parquet", "sqlite", "db", "xlsx", "pages", "log"), "other"),
}
# What browsers in various languages add to a page's name, for the folder with its images and frames.
_ASSET_SUFFIXES = ("_files", ".files", "-Dateien", "_fichiers", "_archivos", "_arquivos", "_bestanden", "_pliki")

_HTML = (
    rb"(?is)(?:\s|<\?[^>]*+>|<!--.*?-->)*+"
    rb"<(?:!doctype\s+html|html|head|body|meta|title|link|base|script|style|div|span|table|form|center|font"
    rb"|h[1-6]|[abp]|br|[duo]l|main|header|nav|section|article)[\s/>]"
    # Something ahead of the page, unless the file is JSON that quotes one.
    rb"|(?!\s*[\[{])[^\0]*?<(?:!doctype\s+html|html)[\s>]"
)


def kind_by_name(name: str) -> Kind:
    """What a file's name, without its folder, says that it is."""
    stem, dot, extension = name.lower().rpartition(".")
    if extension in _COMPRESSED:
        stem, dot, extension = stem.rpartition(".")
    return _KINDS.get(extension, "unknown") if dot else "unknown"


def kind_in_folder(name: str) -> Kind:
    """Like `kind_by_name`, for a file that the user did not name. Hidden files are mostly the system's."""
    kind = kind_by_name(name)
    return "other" if name.startswith(".") and (kind != "page" or name.startswith("._")) else kind


def is_system_folder(name: str) -> bool:
    return name == "__MACOSX" or (name.startswith(".") and name not in (".", ".."))


def is_asset_folder(name: str) -> bool:
    return name.endswith(_ASSET_SUFFIXES)


def looks_like_html(head: bytes) -> bool:
    return re.match(_HTML, start_of(head[:SNIFF_BYTES])) is not None


def archive_format(head: bytes) -> Literal["zip", "tar", "warc"] | None:
    """The archive format that a file's first bytes, once unpacked, announce."""
    if head.startswith((b"PK\x03\x04", b"PK\x05\x06")):
        return "zip"
    if head.startswith(b"WARC/"):
        return "warc"
    return "tar" if head[257:263] in (b"ustar\0", b"ustar ") else None
