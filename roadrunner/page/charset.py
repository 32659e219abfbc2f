"""Turn a page's bytes into UTF-8, whatever it was saved in and whatever it claims.

The evidence, strongest first: the caller's word, a byte-order mark, bytes that are valid UTF-8, a declaration
under which the text looks like writing, and last a statistical detector. Ordinary pages stop at the third.
"""

import codecs
import re
from functools import cache
from typing import NamedTuple

from roadrunner.errors import PageError, RoadrunnerError

# Enough of a file's start to tell text from binary data, and UTF-16 from both.
_HEAD_BYTES = 1024
# Compressed or random data has one control byte in ten; text has next to none.
_BINARY_SHARE = 1 / 32
# Legacy text forms a UTF-8 sequence by chance, but seldom this many for each broken one.
_SOUND_PER_BROKEN = 4
# More text than this no longer changes a verdict, and only costs time.
_SAMPLE_BYTES = 2048
# Text kept after a non-ASCII byte before the next piece of the sample starts: about a line.
_PIECE_BYTES = 80
# ASCII letters kept on each side of a non-ASCII run, so that the detector sees whole words.
_CONTEXT_BYTES = 12
# Real text has a few odd characters (names, symbols); text in the wrong encoding has far more than this share.
_ODD_SHARE = 0.15
# A declared Latin code page is overruled only by this many different non-ASCII bytes: two ideographs' worth.
_OVERRULING_EVIDENCE = 4
# Fewer accented letters cannot tell one Latin code page from another, so the commonest one is kept.
_LATIN_EVIDENCE = 12

# UTF-32 comes first, because its little-endian mark starts with that of UTF-16.
_BOMS = {
    codecs.BOM_UTF32_LE: "utf-32le",
    codecs.BOM_UTF32_BE: "utf-32be",
    codecs.BOM_UTF8: "utf-8",
    codecs.BOM_UTF16_LE: "utf-16le",
    codecs.BOM_UTF16_BE: "utf-16be",
}
_BOM = re.compile(b"|".join(_BOMS))
_BINARY_MAGIC = (b"%PDF-", b"\x89PNG", b"\xff\xd8\xff", b"GIF87a", b"GIF89a", b"PK\x03\x04", b"\x1f\x8b")
_CONTROLS = bytes(set(range(32)) - set(b"\t\n\f\r\x1b"))
_ASCII = bytes(range(128))
_STARTS_WITH_TAG = re.compile(rb"\s*+<(?:!doctype|!--|\?xml|[a-z][a-z0-9]*+[\s>])", re.I)
_XML_DECLARATION = re.compile(rb"""\s*+<\?xml[^>]{0,100}?encoding\s*=\s*["']([\w.:-]+)""")
# Comments and scripts are matched only to step over them.
_META = re.compile(rb"<(?:!--.*?(?:-->|\Z)|script[\s>].*?(?:</script|\Z)|meta[\s/]([^>]*+))", re.I | re.S)
_CHARSET = re.compile(rb"""charset\s*+=[\s"']*+([\w.:-]+)""", re.I)
_NAMED = re.compile(rb"\b(?:name|property)\s*=", re.I)

# Python's codecs of these names lack characters that browsers decode.
_SUPERSETS = {"gbk": "gb18030", "euc-jp": "euc_jis_2004", "iso-2022-jp": "iso2022_jp_ext"}
# What a guess may be, commonest on the web first, with the detector's name for each.
_GUESSES = {
    "windows-1252": "cp1252",
    "windows-1251": "cp1251",
    "gbk": "gb18030",
    "shift_jis": "cp932",
    "euc-jp": "euc_jis_2004",
    "euc-kr": "cp949",
    "big5": "big5hkscs",
    "windows-1250": "cp1250",
    "iso-8859-2": "iso8859-2",
    "koi8-r": "koi8-r",
    "windows-1253": "cp1253",
    "windows-1254": "cp1254",
    "windows-1255": "cp1255",
    "windows-1256": "cp1256",
    "windows-1257": "cp1257",
    "windows-874": "cp874",
}
# The East Asian standards keep everyday characters together: the codec, and those ranges of first bytes.
_EVERYDAY = {
    "gbk": ("gb2312", rb"[\xa1-\xa3\xb0-\xd7]"),
    "gb18030": ("gb2312", rb"[\xa1-\xa3\xb0-\xd7]"),
    "euc-jp": ("euc_jp", rb"[\xa1-\xa5\xb0-\xcf]"),
    "shift_jis": ("euc_jp", rb"[\xa1-\xa5\xb0-\xcf]"),
    "euc-kr": ("euc_kr", rb"[\xa1-\xa3\xb0-\xc8]"),
    "big5": ("big5", rb"[\xa1-\xc5]"),
}
# What text in a wrong single-byte encoding is full of, and writing is not.
_MISREADINGS = r"""(?x)
      [\ufffd\x80-\x9f\u2500-\u25a0ƒ‚†‡ˆ‰¤¦¨¬¯¸÷]+                   # no character, or hardly ever used
    | [À-ÖØ-öø-ž]{4,}                                              # a word of accented letters only
    | (?<![A-Za-z])[À-ÖØ-öø-ž]{2,}(?![A-Za-z])
    | (?<=[A-Za-z])[\u0370-\u0e7f]+ | [\u0370-\u0e7f]+(?=[A-Za-z])   # two alphabets in one word
    | [ß-öø-ÿά-ώа-џ][À-ÖØ-ÞΆ-ΫЀ-ЯҐ] | [À-ÖØ-ÞΆ-ΫЀ-ЯҐ]{2}[à-öø-ÿά-ώа-џ]    # a change of case inside a word
    | (?<![^\W\d])[Ā-ž](?![^\W\d]|\.)                                # a currency sign or the like, read as a letter
    | (?<=[^\W\d])[¡-¬¯-³µ¶¸-º¼-¿×]+(?=[^\W\d])                      # a symbol inside a word
    | [¡-¬®-¿×][À-ž\u0370-\u0e7f][¡-¬®-º¼-¿×] | [¡-¬®-¿×]{2,}[À-ž\u0370-\u0e7f]
"""
EMPTY = "the page is empty; save or download it again"


class Decoded(NamedTuple):
    """A page as valid UTF-8 with no byte-order mark, and how it was read."""

    utf8: bytes
    encoding: str
    guessed: bool
    """True if the encoding rests on statistics, which the user should be told."""


def decode(data: bytes, *, encoding: str | None = None, http_charset: str | None = None) -> Decoded:
    """Read a page. `encoding` overrides all evidence; `http_charset` outranks the page's own declaration."""
    check_text(data)
    marked = None
    if bom := _BOM.match(data):
        marked, data = _BOMS[bom[0]], data[bom.end() :]
    wide = marked if marked != "utf-8" else None
    if encoding is not None:
        name = codec_name(encoding)
        # The label "utf-16" leaves the byte order open.
        return _read(data, wide if wide and name.startswith(wide[:6]) else name)
    if wide := wide or _unmarked_utf16(data):
        return _read(data, wide)
    if data.isascii():
        # ISO-2022-JP is written in seven bits, with escape sequences.
        if b"\x1b" in data and (b"\x1b$B" in data or b"\x1b$@" in data):
            return _read(data, "iso-2022-jp", guessed="iso-2022-jp" not in _declarations(data, http_charset))
        return Decoded(data, "utf-8", False)
    try:
        data.decode()
    except UnicodeDecodeError:
        return _read_doubtful(data, ["utf-8"] if marked else _declarations(data, http_charset))
    return Decoded(data, "utf-8", False)


def codec_name(label: str) -> str:
    """The standard name for an encoding's label. Labels mean what they do in browsers: latin1 is windows-1252."""
    if name := _web_name(label):
        return name
    try:
        name = codecs.lookup(label).name
        # Python also registers transforms, such as base64 and idna, which cannot read a page.
        if "escape" not in name and name != "punycode":
            b"<\xff".decode(name, "replace")
            return _web_name(re.sub("-(?=[lb]e$)", "", name).replace("_", "-")) or name
    except (LookupError, ValueError):
        pass
    raise RoadrunnerError(f"unknown encoding {label!r}; use a name such as utf-8, windows-1252 or shift_jis")


def check_text(data: bytes) -> None:
    """Raise PageError if the bytes are empty or binary."""
    bom = _BOM.match(data)
    if bom:
        data = data[bom.end() :]
    if not data or data.isspace():
        raise PageError(EMPTY)
    if bom and bom[0] != codecs.BOM_UTF8:
        data = data[:_HEAD_BYTES].decode(_BOMS[bom[0]], "replace").encode()
    head = data[:_HEAD_BYTES]
    if _STARTS_WITH_TAG.match(head):
        return
    controls = len(head) - len(head.translate(None, _CONTROLS))
    if head.startswith(_BINARY_MAGIC) or (controls > len(head) * _BINARY_SHARE and not _unmarked_utf16(head)):
        raise PageError("the page is binary data, not HTML; leave it out, or save it again as HTML")


def start_of(data: bytes) -> bytes:
    """The first bytes of a file with no byte-order mark and with ASCII as ASCII, to look for markup in."""
    if bom := _BOM.match(data):
        return data[bom.end() :].decode(_BOMS[bom[0]], "replace").encode()
    wide = _unmarked_utf16(data)
    return data.decode(wide, "replace").encode() if wide else data


def _unmarked_utf16(data: bytes) -> str | None:
    if 0 in data[:2]:
        name = "utf-16le" if data[0] else "utf-16be"
        if _STARTS_WITH_TAG.match(data[:_HEAD_BYTES].decode(name, "replace").encode()):
            return name
    return None


def _web_name(label: str) -> str | None:
    import webencodings

    found = webencodings.lookup(label) if label.isascii() else None
    if found is None or found.name == "replacement":
        return None
    return "windows-1252" if found.name == "x-user-defined" else str(found.name)


@cache
def _python_codec(name: str) -> str:
    import webencodings

    found = webencodings.lookup(name)
    return _SUPERSETS.get(name) or (str(found.codec_info.name) if found else name)


def _text(data: bytes, name: str) -> str:
    return data.decode(_python_codec(name), "replace")


def _read(data: bytes, name: str, *, guessed: bool = False) -> Decoded:
    text = _text(data, name).lstrip("\ufeff")
    if not text or text.isspace():
        raise PageError(EMPTY)
    return Decoded(text.encode(errors="replace"), name, guessed)


def _declarations(data: bytes, http_charset: str | None) -> list[str]:
    """The encodings that the server and the page claim, the most binding first."""
    labels = [http_charset.strip("\"' ")] if http_charset else []
    for meta in _META.finditer(data):
        charset = _CHARSET.search(meta[1]) if meta[1] and not _NAMED.search(meta[1]) else None
        if charset and _web_name(charset[1].decode()):
            labels.append(charset[1].decode())
            break
    if xml := _XML_DECLARATION.match(data):
        labels.append(xml[1].decode())
    # Real UTF-16 was recognised earlier, so that claim is false. Browsers read it as UTF-8.
    return ["utf-8" if name.startswith("utf-16") else name for name in map(_web_name, labels) if name]


def _read_doubtful(data: bytes, declared: list[str]) -> Decoded:
    """Read bytes that are not valid UTF-8."""
    sound, broken = _utf8_sequences(data)
    if sound and sound >= broken * _SOUND_PER_BROKEN:
        return _read(data, "utf-8", guessed="utf-8" not in declared)
    sample = _sample(data)
    legacy = [name for name in declared if name != "utf-8"]
    for name in legacy:
        if _oddness(sample, name) <= _ODD_SHARE:
            return _read(data, name)
    # Sound characters of the usual kinds must outnumber the broken ones; the page's own claim breaks a tie.
    if not broken or (sound and _usual_utf8(sample) + ("utf-8" in declared) > broken):
        return _read(data, "utf-8", guessed="utf-8" not in declared)
    guess = _guess(sample, legacy)
    return _read(data, guess, guessed=guess not in declared)


def _utf8_sequences(data: bytes) -> tuple[int, int]:
    """How many non-ASCII characters are sound and how many broken. One cut off by the end of the file is neither."""
    text, _ = codecs.utf_8_decode(data, "replace", False)
    broken = text.count("\ufffd") - data.count("\ufffd".encode())
    return len(text) - len(text.encode("ascii", "ignore")) - broken, broken


def _usual_utf8(sample: bytes) -> int:
    """How many UTF-8 sequences are of kinds that legacy text seldom forms by chance."""
    usual = r"(?<![^\x00-\x7f])[\xa0-\u017f](?![^\x00-\x7f])|[\u2010-\u2122]|[а-я\u3000-\u9fff\uac00-\ud7a3]{2,}"
    return sum(map(len, re.findall(usual, sample.decode(errors="replace"))))


def _sample(data: bytes) -> bytes:
    """The distinct stretches of non-ASCII text. Markup would drown them, and a repeated symbol outvote them."""
    pieces: dict[bytes, None] = {}
    size = end = 0
    # The second byte of an East Asian character may be ASCII, but is never below "0", nor an angle bracket.
    for run in re.finditer(rb"[\x80-\xff][^<>\r\n\"]{0,%d}[^\x00-/<>]{0,%d}" % (_PIECE_BYTES, _SAMPLE_BYTES), data):
        before = re.split(rb'[<>\r\n"]', data[max(end, run.start() - _CONTEXT_BYTES) : run.start()])[-1]
        piece, end = before + run[0], run.end()
        if piece not in pieces:
            pieces[piece] = None
            size += len(piece)
            if size >= _SAMPLE_BYTES:
                break
    return b"\n".join(pieces) + b"\n"


def _oddness(sample: bytes, name: str) -> float:
    """The share of the non-ASCII characters that writing would hardly have, when read in this encoding."""
    text = _text(sample, name)
    foreign = re.sub(r"[\x00-\x7f]+", "", text)
    if name in _EVERYDAY:
        codec, first_bytes = _EVERYDAY[name]
        everyday = re.compile(first_bytes).match
        odd = sum(not everyday(character.encode(codec, "ignore")) for character in foreign)
        # An accented letter and its neighbour read as one ideograph, stranded in a Latin word.
        odd += len(re.findall(r"(?<=[A-Za-z])[\u4e00-\ud7a3](?=[a-z])", text))
    else:
        odd = sum(map(len, re.findall(_MISREADINGS, text)))
    return odd / max(len(foreign), 1)


def _guess(sample: bytes, declared: list[str]) -> str:
    """Let the detector choose among the encodings under which the sample looks most like writing."""
    claims_latin = declared and _text(b"\xe9", declared[0]) == "é"
    if claims_latin and len(set(sample) - set(_ASCII)) < _OVERRULING_EVIDENCE:
        return declared[0]
    # Bytes that stand alone are symbols, which say nothing about the language.
    if not re.search(rb"[\x80-\xff][@-\xff]|[A-Za-z][\x80-\xff]", sample):
        return next((name for name in declared if name not in _EVERYDAY), "windows-1252")
    if sum(byte >= 0xC0 for byte in sample) < _LATIN_EVIDENCE and not _oddness(sample, "windows-1252"):
        return "windows-1252"
    oddness = {name: _oddness(sample, name) for name in (*declared, *_GUESSES)}
    bar = min(oddness.values()) + _ODD_SHARE
    plausible = [name for name in oddness if oddness[name] <= bar]
    if plausible[0] in declared or len(plausible) == 1:
        return plausible[0]

    import chardet

    names = {_GUESSES[name]: name for name in plausible}
    ranking = chardet.detect_all(
        sample, ignore_threshold=True, include_encodings=names, compat_names=False, no_match_encoding=next(iter(names))
    )
    scores = {names[found["encoding"]]: found["confidence"] for found in ranking if found["encoding"] in names}
    return max(plausible, key=lambda name: scores.get(name, 0))
