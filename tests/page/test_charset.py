"""Whatever a page was saved in, the same text comes out."""

import codecs
import tomllib
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from packaging.requirements import Requirement

from roadrunner.errors import PageError, RoadrunnerError
from roadrunner.page.charset import codec_name, decode
from roadrunner.page.parser import Parsing, parse

FRENCH = "Crème brûlée à 5 €, “très bon”"
RUSSIAN = "Цена товара и условия доставки"
CHINESE = "商品价格和送货时间，欢迎选购我们的新书"
JAPANESE = "商品の価格とお届けについて"
TEXTS = {
    "french": ("Nous préparons à la main des crèmes brûlées, livrées dès le lendemain pour 5 €.", "cp1252"),
    "russian": (RUSSIAN, "cp1251"),
    "chinese": (CHINESE, "gbk"),
    "shift_jis": (JAPANESE, "cp932"),
    "euc-jp": (JAPANESE, "euc_jp"),
    "korean": ("상품 가격과 배송 안내입니다", "euc_kr"),
}


def page(text, head=""):
    return f"<html><head>{head}</head><body><p>{text}</p></body></html>"


@pytest.mark.parametrize("claim", [None, "utf-8", "utf-16", "junk", "base64"])
@pytest.mark.parametrize(("text", "codec"), TEXTS.values(), ids=TEXTS)
def test_a_legacy_page_with_no_true_claim_is_guessed(text, codec, claim):
    html = page(f"<li>{text}" * 20, f'<meta charset="{claim}">' if claim else "")
    decoded = decode(html.encode(codec))
    assert (decoded.utf8.decode(), decoded.guessed) == (html, True)


DECLARED = {
    "http-equiv": ('<META HTTP-EQUIV="Content-Type" CONTENT="text/html; charset=ISO-8859-15">', "5 €", "iso8859-15"),
    "unquoted": ("<meta charset=koi8-r>", RUSSIAN, "koi8-r"),
    "latin1 means windows-1252": ("<meta charset=latin1>", FRENCH, "cp1252"),
    "gb2312 means gbk": ("<meta charset=gb2312>", CHINESE + "镕", "gbk"),
    "vendor characters": ("<meta charset=shift_jis>", JAPANESE + "①", "cp932"),
    "more hangul": ("<meta charset=euc-kr>", "똠방각하 안내", "cp949"),
    "hong kong characters": ("<meta charset=big5>", "香港 嘅 商品", "big5hkscs"),
    "rare symbols": ("<meta charset=latin1>", "Home ¦ Shop ¦ Help", "cp1252"),
    "half-width katakana": ("<meta charset=shift_jis>", "ｾｰﾙ ﾃﾞｼﾞﾀﾙｶﾒﾗ ﾊﾟｿｺﾝ", "cp932"),
    "hanja": ("<meta charset=euc-kr>", "大韓民國 憲法 第一條", "euc_kr"),
    "iso-8859-1 means windows-1252": ("<meta charset=iso-8859-1>", FRENCH, "cp1252"),
    "after a comment": ("<!-- <meta charset=latin1> --><meta charset=windows-1251>", RUSSIAN, "cp1251"),
    "utf-8 that claims otherwise": ("<meta charset=windows-1251>", RUSSIAN, "utf-8"),
    "utf-8 that claims utf-16": ("<meta charset=utf-16>", FRENCH, "utf-8"),
}


@pytest.mark.parametrize(("head", "text", "codec"), DECLARED.values(), ids=DECLARED)
def test_declarations(head, text, codec):
    decoded = decode(page(text, head).encode(codec))
    assert (decoded.utf8.decode(), decoded.guessed) == (page(text, head), False)


@pytest.mark.parametrize(("head", "served"), [("<meta charset=utf-8>", None), ("", "utf-8")])
def test_utf8_with_a_broken_byte_is_refused_until_the_user_says_what_it_is(head, served):
    data = page(FRENCH, head).encode().replace(b" bon", b"\xe9bon")
    with pytest.raises(PageError, match=r"says that it is UTF-8.*--encoding"):
        decode(data, http_charset=served)
    assert FRENCH.replace(" bon", "\ufffdbon") in decode(data, encoding="utf-8").utf8.decode()


def test_xml_declaration():
    html = '<?xml version="1.0" encoding="windows-1250"?>' + page("Dvořák")
    assert decode(html.encode("cp1250")) == (html.encode(), "windows-1250", False)


def test_http_charset_outranks_the_page():
    html = page("Dvořák", "<meta charset=latin1>")
    assert decode(html.encode("cp1250"), http_charset="windows-1250") == (html.encode(), "windows-1250", False)


@pytest.mark.parametrize("name", ["utf-8", "utf-16le", "utf-16be", "utf-32le", "utf-32be"])
def test_byte_order_marks(name):
    if name == "utf-32le":
        pytest.importorskip("bs4", minversion="4.13", reason="older releases take this mark for that of UTF-16")
    html = page(JAPANESE, "<meta charset=latin1>")
    decoded = decode(("\ufeff" + html).encode(name), http_charset="gbk")
    assert (decoded.utf8.decode(), decoded.guessed) == (html, False)


def test_a_mark_is_believed_even_if_a_byte_is_broken():
    assert decode(codecs.BOM_UTF8 + "<p>é".encode() + b"\xff").utf8.decode() == "<p>é\ufffd"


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


@pytest.mark.parametrize("data", [b"", b" \r\n", codecs.BOM_UTF8, "\ufeff ".encode("utf-16le"), ""])
def test_empty_pages(data):
    with pytest.raises(PageError, match="empty"):
        parse(data, Parsing())


@settings(derandomize=True, deadline=None, max_examples=300)
@given(st.sampled_from([b"", b"<p>", b"<meta charset=gbk>", b"<meta charset=koi8-u>", b"\xff\xfe"]), st.binary())
def test_any_bytes_give_utf8(start, rest):
    utf8 = decode(start + rest).utf8
    assert utf8.decode(errors="replace").encode() == utf8


def test_the_lowest_releases_that_may_be_installed_decode_alike_and_work_with_numpy_2():
    project = tomllib.loads((Path(__file__).parents[2] / "pyproject.toml").read_text())["project"]
    needs = map(Requirement, project["dependencies"] + project["optional-dependencies"]["parquet"])
    allowed = {need.name: need.specifier for need in needs}
    assert "0.6.0" not in allowed["webencodings"] and "15.0.2" not in allowed["pyarrow"]


@pytest.mark.parametrize("before", range(8186, 8194))
def test_utf8_is_checked_wherever_its_characters_fall(before):
    data = b" " * before + "𝄞é".encode()
    assert decode(data) == (data, "utf-8", False)
    assert decode(data[:-1]).guessed
