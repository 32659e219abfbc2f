"""Whatever a page was saved in and whatever it claims, the same text comes out."""

import codecs
import gzip
import random
import subprocess
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from roadrunner.errors import PageError, RoadrunnerError
from roadrunner.page.charset import codec_name, decode

FRENCH = "Crème brûlée à 5 €, “très bon”"
RUSSIAN = "Цена товара и условия доставки"
CHINESE = "商品价格和送货时间，欢迎选购我们的新书"
JAPANESE = "商品の価格とお届けについて"
TEXTS = {
    "french": (FRENCH, "cp1252", "windows-1252"),
    "one accent": ("Café", "cp1252", "windows-1252"),
    "russian": (RUSSIAN, "cp1251", "windows-1251"),
    "one russian word": ("Привет", "cp1251", "windows-1251"),
    "chinese": (CHINESE, "gbk", "gbk"),
    "shift_jis": (JAPANESE, "cp932", "shift_jis"),
    "euc-jp": (JAPANESE, "euc_jp", "euc-jp"),
    "katakana": ("ジョブをキャンセル", "euc_jp", "euc-jp"),
}


def page(text, head=""):
    return f"<html><head>{head}</head><body><p>{text}</p></body></html>"


@pytest.mark.parametrize("claim", [None, "utf-8", "iso-8859-1", "windows-1251", "gbk", "shift_jis", "euc-jp", "junk"])
@pytest.mark.parametrize(("text", "codec", "name"), TEXTS.values(), ids=TEXTS)
def test_legacy_text_under_any_claim(text, codec, name, claim):
    html = page(text, f'<meta charset="{claim}">' if claim else "")
    truthful = claim not in (None, "junk") and codec_name(claim) == name
    assert decode(html.encode(codec)) == (html.encode(), name, not truthful)


def test_currency_signs_are_not_taken_for_letters():
    html = page("".join(f"<li>Save £{price}" for price in range(50)), "<meta charset=utf-8>")
    assert decode(html.encode("cp1252")) == (html.encode(), "windows-1252", True)


DECLARED = {
    "http-equiv": ('<META HTTP-EQUIV="Content-Type" CONTENT="text/html; charset=ISO-8859-15">', "5 €", "iso8859-15"),
    "unquoted": ("<meta charset=koi8-r>", RUSSIAN, "koi8-r"),
    "late": (f"<style>{' ' * 5000}</style><meta charset='latin2'>", "Łódź", "iso8859-2"),
    "after a comment": ("<!-- <meta charset=cp1252> --><meta charset=cp1250>", "Dvořák", "cp1250"),
    "after a script": ("<script>'<meta charset=cp1252>'</script><meta charset=cp1250>", "Dvořák", "cp1250"),
    "after a description": ("<meta name=x content='charset=cp1252'><meta charset=cp1250>", "Dvořák", "cp1250"),
    "latin1 means windows-1252": ("<meta charset=latin1>", FRENCH, "cp1252"),
    "gb2312 means gbk": ("<meta charset=gb2312>", CHINESE + "镕", "gbk"),
    "vendor characters": ("<meta charset=x-sjis>", JAPANESE + "①", "cp932"),
    "rare symbols": ("<meta charset=latin1>", "Home ¦ Shop ¦ Help", "cp1252"),
    "half-width katakana": ("<meta charset=shift_jis>", JAPANESE + "ｾｰﾙ", "cp932"),
    "seven bits": ("<meta charset=iso-2022-jp>", JAPANESE, "iso2022_jp"),
    "utf-8 that claims otherwise": ("<meta charset=windows-1251>", RUSSIAN, "utf-8"),
    "utf-8 that claims utf-16": ("<meta charset=utf-16>", FRENCH, "utf-8"),
}


@pytest.mark.parametrize(("head", "text", "codec"), DECLARED.values(), ids=DECLARED)
def test_declarations(head, text, codec):
    decoded = decode(page(text, head).encode(codec))
    assert (decoded.utf8.decode(), decoded.guessed) == (page(text, head), False)


def test_xml_declaration():
    html = '<?xml version="1.0" encoding="windows-1250"?>' + page("Dvořák")
    assert decode(html.encode("cp1250")) == (html.encode(), "windows-1250", False)


def test_http_charset_outranks_the_page():
    html = page("Dvořák", "<meta charset=latin1>")
    assert decode(html.encode("cp1250"), http_charset="windows-1250") == (html.encode(), "windows-1250", False)


@pytest.mark.parametrize("name", ["utf-8", "utf-16le", "utf-16be", "utf-32le", "utf-32be"])
def test_byte_order_marks(name):
    html = page(JAPANESE, "<meta charset=latin1>")
    assert decode(("\ufeff" + html).encode(name), http_charset="gbk") == (html.encode(), name, False)


@pytest.mark.parametrize("name", ["utf-16le", "utf-16be"])
def test_utf16_with_no_mark(name):
    assert decode(page(RUSSIAN).encode(name)) == (page(RUSSIAN).encode(), name, False)


BROKEN_UTF8 = {
    "a stray byte": page(RUSSIAN).encode() + b"\xff<br>",
    "cut off": page("plain").encode() + "я".encode()[:1],
    "one sound and one broken": page("Café", "<meta charset=utf-8>").encode() + b"\xa9 2020",
    "under a false claim": page(FRENCH, "<meta charset=latin1>").encode() + b"\xa9 2020",
}


@pytest.mark.parametrize("data", BROKEN_UTF8.values(), ids=BROKEN_UTF8)
def test_broken_utf8_stays_utf8(data):
    assert decode(data)[:2] == (data.decode(errors="replace").encode(), "utf-8")


OVERRIDES = {
    "a declaration": (b"<meta charset=latin1>\xe9", "cp1251", "<meta charset=latin1>й"),
    "valid utf-8": ("<p>é".encode(), "latin1", "<p>Ã©"),
    "a mark": (codecs.BOM_UTF8 + b"<p>\xe9", "latin1", "<p>é"),
    "either byte order": ("\ufeff<p>é".encode("utf-16be"), "utf-16", "<p>é"),
    "a codec that only Python has": (b"<p>\x82", "cp437", "<p>é"),
}


@pytest.mark.parametrize(("data", "encoding", "text"), OVERRIDES.values(), ids=OVERRIDES)
def test_encoding_overrides(data, encoding, text):
    decoded = decode(data, encoding=encoding)
    assert (decoded.utf8.decode(), decoded.guessed) == (text, False)


@pytest.mark.parametrize(
    ("label", "name"), [(" UTF8 ", "utf-8"), ("latin-1", "windows-1252"), ("cp932", "cp932"), ("euc_jp", "euc-jp")]
)
def test_codec_names(label, name):
    assert codec_name(label) == codec_name(name)
    assert codec_name(codec_name(label)) == codec_name(label)


@pytest.mark.parametrize("label", ["", "klingon", "base64", "rot13", "idna", "unicode_escape", "utf\0", "é"])
def test_unknown_labels(label):
    with pytest.raises(RoadrunnerError, match="unknown encoding"):
        codec_name(label)


NOT_PAGES = {
    "nothing": (b"", "empty"),
    "white space": (b" \r\n", "empty"),
    "a mark alone": (codecs.BOM_UTF8, "empty"),
    "png": (b"\x89PNG\r\n\x1a\n", "binary"),
    "pdf": (b"%PDF-1.7\n<< /Type /Page >>", "binary"),
    "gzip": (gzip.compress(b"<p>a"), "binary"),
    "zeros": (bytes(100), "binary"),
    "noise": (random.Random(0).randbytes(5000), "binary"),
}


@pytest.mark.parametrize(("data", "cause"), NOT_PAGES.values(), ids=NOT_PAGES)
def test_not_pages(data, cause):
    with pytest.raises(PageError, match=cause):
        decode(data)


def test_control_characters_do_not_make_a_page_binary():
    assert decode(b"<p>\0\1\2\x1b[31m</p>").utf8 == b"<p>\0\1\2\x1b[31m</p>"


def test_ordinary_pages_do_not_load_the_detector():
    script = """
import sys
from roadrunner.page.charset import decode
for data in b"<p>a", b"\\xef\\xbb\\xbf<p>\\xc3\\xa9", b"<meta charset=latin1>caf\\xe9", b"<p>caf\\xe9 au lait":
    decode(data)
assert "chardet" not in sys.modules
"""
    subprocess.run([sys.executable, "-c", script], check=True)


@settings(derandomize=True, deadline=None, max_examples=300)
@given(st.sampled_from([b"", b"<p>", b"<meta charset=gbk>", b"<meta charset=koi8-u>", b"\xff\xfe"]), st.binary())
def test_any_bytes_give_utf8_or_a_page_error(start, rest):
    try:
        text = decode(start + rest).utf8.decode()
    except PageError:
        return
    assert text
