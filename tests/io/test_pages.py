"""The library takes pages with their addresses: as pairs, and as the responses of HTTP clients."""

import io
import subprocess
import sys

import lxml.html
import pandas
import pytest
from command import SHOP, saved, shop_page, wrapper_of

import roadrunner

URL = "https://tea.example/teas/"
NAME = "Чёрный чай"
HTML = shop_page("Jade Lantern Keemun", NAME)
BODY, HEADERS = HTML.encode("koi8-r"), {"Content-Type": "text/html; charset=koi8-r"}


def from_requests(status=200):
    response = pytest.importorskip("requests").Response()
    response.url, response.status_code, response.raw = URL, status, io.BytesIO(BODY)
    response.headers.update(HEADERS)
    return response


def from_httpx(status=200):
    httpx = pytest.importorskip("httpx")
    return httpx.Response(status, headers=HEADERS, content=BODY, request=httpx.Request("GET", URL))


def from_scrapy(status=200):
    return pytest.importorskip("scrapy.http").HtmlResponse(URL, status=status, headers=HEADERS, body=BODY)


RESPONSES = {"requests": from_requests, "httpx": from_httpx, "scrapy": from_scrapy}
PAGES = RESPONSES | {
    "str": lambda: (URL, HTML),
    "bytes in a list": lambda: [URL, HTML.encode()],
    "lxml": lambda: (URL, lxml.html.fromstring(HTML)),
}


@pytest.mark.parametrize("make", PAGES.values(), ids=PAGES)
def test_the_address_is_the_source_and_the_base(make):
    page, wrapper = make(), wrapper_of(SHOP)
    rows = list(wrapper.rows([page], absolute_urls=True, strict=True))
    assert (rows[0]["_source"], rows[0]["url"]) == (URL, "https://tea.example/tea/jade-lantern-keemun")
    assert NAME in rows[0].values()
    assert list(wrapper.rows([page], absolute_urls=True, jobs=2)) == rows
    assert wrapper.extract(page)["_source"] == URL
    assert roadrunner.cluster([page]) == [[page]]
    with pytest.raises(roadrunner.RoadrunnerError, match="lone page"):
        wrapper.rows(page)


@pytest.mark.parametrize("status", [301, 404, 429, 500])
@pytest.mark.parametrize("make", RESPONSES.values(), ids=RESPONSES)
def test_a_failed_response_is_named(make, status):
    with pytest.warns(roadrunner.RoadrunnerWarning, match=f"{URL}.*HTTP status {status}"):
        assert list(wrapper_of(SHOP).rows([make(status)])) == []


@pytest.mark.parametrize("html", [None, float("nan"), pandas.NA, pandas.NaT, "", b"", '{"error": "<p>busy"}'])
def test_a_pair_with_no_page_is_a_bad_page(html):
    record = wrapper_of(SHOP).extract((URL, html))
    assert (record["_source"], bool(record["_error"])) == (URL, True)


@pytest.mark.parametrize("client", RESPONSES)
def test_an_encoding_that_the_user_set_counts(client, monkeypatch):
    monkeypatch.setitem(HEADERS, "Content-Type", "text/html; charset=windows-1251")
    response = RESPONSES[client]()
    assert NAME not in next(wrapper_of(SHOP).rows([response])).values()
    if client == "scrapy":
        response = response.replace(encoding="koi8-r")
    else:
        response.encoding = "koi8-r"
    assert NAME in next(wrapper_of(SHOP).rows([response], jobs=2)).values()


def test_the_default_encoding_of_requests_does_not_count():
    response = from_requests()
    response.raw, response.encoding = io.BytesIO(HTML.encode()), "ISO-8859-1"
    response.headers["Content-Type"] = "text/html"
    assert NAME in next(wrapper_of(SHOP).rows([response])).values()


def test_two_pages_in_a_tuple_are_no_pair():
    assert list(wrapper_of(SHOP).rows((HTML, HTML))) == list(wrapper_of(SHOP).rows([HTML])) * 2


def test_inference_from_pairs():
    pages = {URL + path.name: path.read_bytes() for path in sorted(SHOP.iterdir())}
    assert roadrunner.infer(pages.items()) == roadrunner.infer(pages.values())


def test_a_plain_extract_loads_no_reader_of_other_formats(tmp_path):
    arguments = ["extract", str(saved(SHOP, tmp_path)), str(SHOP), "-o", str(tmp_path / "out.csv"), "--jobs", "1"]
    script = f"import sys; from roadrunner.cli import _run; assert _run({arguments!r}) == 0; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", script], check=True, capture_output=True, text=True).stdout.split()
    unused = "ada_url bs4 email html5lib httpx lxml pyarrow requests scrapy soupsieve tarfile warcio wcmatch"
    assert set(unused.split()) & set(loaded) == set()
