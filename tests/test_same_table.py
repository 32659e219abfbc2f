"""Ordinary variations of the input give the same table as clean input."""

import re

import pytest
from command import SHOP, SHOP_PAGE, run, saved, shop_page, wrapper_of, write_pages

import roadrunner

SPELLINGS = {
    "CRLF": lambda html: html.replace("\n", "\r\n"),
    "upper-case tags": lambda html: re.sub(r"</?\w+", lambda tag: tag[0].upper(), html),
    "quoted attributes": lambda html: re.sub(r"\b(class|id|align)=(\w+)", r"\1='\2'", html),
    "minified": lambda html: re.sub(r"\n\s*", "", html),
    "indented": lambda html: html.replace("<td", "\n      <td"),
    "closed tags": lambda html: re.sub(r"(<td[^>]*>.*?)(?=<td|\n)", r"\1</td>", html),
    "entities": lambda html: html.replace("$", "&#36;").replace("China", "&#x43;hina"),
    "non-breaking spaces": lambda html: html.replace("Sri Lanka", "Sri\u00a0Lanka").replace("&nbsp;", " "),
    "tbody": lambda html: html.replace("<tr><th>", "<tbody><tr><th>"),
    "UTF-8 with a mark": lambda html: html.encode("utf-8-sig"),
    "UTF-16": lambda html: html.encode("utf-16"),
}
CHANGES = {
    "banner": lambda html: html.replace("<BODY>", "<BODY><div class=sale><b>Sale!</b> Ends soon</div>"),
    "wrapping div": lambda html: html.replace("<table", "<div><table").replace("</table>", "</table></div>"),
    "new classes": lambda html: html.replace("class=products", "class=css-x7k2q").replace('"product ', '"css-9fj3z '),
}
PAGES = [path.read_text("utf-8") for path in sorted(SHOP.iterdir())]


@pytest.mark.parametrize("name", SPELLINGS | CHANGES)
def test_a_saved_wrapper_gives_the_same_rows(name):
    varied = list(map((SPELLINGS | CHANGES)[name], PAGES))
    assert varied != PAGES
    assert list(wrapper_of(SHOP).rows(varied, strict=True)) == list(wrapper_of(SHOP).rows(PAGES))


@pytest.mark.parametrize("name", SPELLINGS)
def test_inference_from_a_mix_gives_the_same_rows(name):
    wrapper = roadrunner.infer([*map(SPELLINGS[name], PAGES[:2]), *PAGES[2:]])
    assert list(wrapper.rows(PAGES)) == list(wrapper_of(SHOP).rows(PAGES))


def test_duplicates_do_not_turn_data_into_template():
    assert roadrunner.infer(PAGES + PAGES[:1] * 30) == wrapper_of(SHOP)


def test_a_result_page_with_no_results_fits():
    record = wrapper_of(SHOP).extract(re.sub(r"<tr class.*", "", shop_page()))
    assert record["products"] == []


@pytest.mark.parametrize("command", ["extract", "check"])
@pytest.mark.parametrize(
    ("encoding", "text"),
    [
        ("cp1251", "Чёрный чай с бергамотом и лепестками василька, собранный высоко в горах"),
        ("shift_jis", "静岡県で育てられた香りのよい緑茶です。毎日の食事と一緒にお楽しみください"),
    ],
)
def test_a_falsely_declared_encoding_is_guessed_and_said_once(tmp_path, command, encoding, text):
    page = shop_page("Jade Lantern Keemun", " ".join([text] * 8)).encode(encoding)
    arguments = command, saved(SHOP, tmp_path), write_pages(tmp_path / "p", {"a.html": page, "b.html": page})
    done = run(*arguments)
    assert done.err.count("by guess") == 1 and (command == "check" or text in done.out)
    told = run(*arguments, "--encoding", encoding)
    assert told.out == done.out and "guess" not in told.err


def test_a_browsers_folder(tmp_path):
    names = ["a.HTML", "b [1] é.htm", "c.xhtml", "d", "sub/e.html"]
    clutter = {"a_files/frame.html": "<p>advert", ".DS_Store": b"\0\1", "logo.png": b"\x89PNG"}
    folder, wrapper = write_pages(tmp_path / "p", dict.fromkeys(names, shop_page()) | clutter), saved(SHOP, tmp_path)
    done = run("extract", wrapper, folder)
    assert (done.status, done.values) == (0, run("extract", wrapper, SHOP_PAGE).values * len(names))
