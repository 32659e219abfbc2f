"""Small made-up sites with their right answers, which the fit learns from beside the corpus.

Real pages are large and noisy, and show some plain cases seldom or never: a page with three values, a struck-out
price, a category with an introduction, a shell with its data in a script. To teach the judge a case, add it here.
"""

import json
import re
from collections.abc import Callable
from pathlib import Path
from random import Random
from typing import NamedTuple

SITES, PAGES = 72, 8
_SYLLABLES = ["ba", "ko", "mi", "ra", "tel", "son", "lu", "ven", "dar", "pi", "gor", "ne", "wil", "sha", "fen"]


def _word(random: Random) -> str:
    return "".join(random.choices(_SYLLABLES, k=random.randint(2, 3)))


def _name(random: Random) -> str:
    return " ".join(_word(random).title() for _ in range(random.randint(1, 3)))


def _prose(random: Random) -> str:
    return " ".join(_word(random) for _ in range(random.randint(10, 30))).capitalize() + "."


def _number(form: str, low: int, high: int) -> Callable[[Random], str]:
    return lambda random: form.format(random.randint(low, high))


def _token(random: Random) -> str:
    return f"{random.getrandbits(48):x}"


class Part(NamedTuple):
    names: str  # acceptable ones; none for junk
    value: Callable[[Random], str]
    markups: str  # one is chosen for each site
    filled: float = 1


FACTS = [
    Part("price", _number("${}.90", 10, 40), '<span class="price">{}</span>|<p>{}</p>|<b class="cost">{}</b>'),
    Part(
        "old_price",
        _number("${}.00", 41, 70),
        '<s>{}</s>|<del>{}</del>|<span class="price old">{}</span>|<i class="was">{}</i>',
        0.4,
    ),
    Part("date", _number("2021-03-{}", 10, 28), '<p>{}</p>|<time>{}</time>|<time datetime="{}">then</time>'),
    Part("description", _prose, '<p>{}</p>|<div class="summary">{}</div>'),
    Part(
        "image",
        _number("/i/{}.jpg", 100, 999),
        '<img src="{}">|<img class="thumb" src="{}">|<p style="background:url({})"></p>',
    ),
    Part("rating", _number("4.{}", 0, 9), '<span class="rating">{}</span>|<i class="stars">{}</i>'),
    Part("rating", lambda random: random.choice(["Two", "Four", "Five"]), '<p class="rating {}"></p>'),
    Part("author", _name, '<p>by <a>{}</a></p>|<span class="author">{}</span>'),
    Part("width", _number("{} cm", 10, 99), "<p>Width: {}</p>|<p><b>Width:</b> {}</p>"),
    Part("colour", _word, '<p>Colour: {}</p>|<span class="colour">{}</span>|<dl><dt>Colour<dd>{}</dl>'),
    Part("sku", _number("K-{}", 100, 999), '<span class="sku">{}</span>|<p>SKU: {}</p>|<i data-sku="{}"></i>'),
    Part("votes", _number("{} votes", 2, 900), "<small>{}</small>|<span>{}</span>"),
    Part("availability stock", lambda _: "In stock", '<p class="availability">{}</p>|<p class="stock">{}</p>'),
    Part("discount", _number("-{}%", 5, 60), "<span>{}</span>|<b class=badge>{}</b>", 0.4),
    Part("location", _name, '<span class="location">{}</span>|<p>Location: {}</p>', 0.8),
    Part("", _number("/cart?add={}", 100, 999), '<a href="{}">Add to cart</a>|<a class="btn" href="{}">Buy</a>'),
]
TITLES = [
    '<h3><a href="{url}">{title}</a></h3>',
    '<a href="{url}">{title}</a>',
    '<a href="{url}"><b>{title}</b></a>',
    '<b>{title}</b> <a href="{url}">More</a>',
    '<a href="{url}" title="{title}">{title:.6}...</a>',
]
TICK = Part("sale", lambda _: "yes", '<i class="{}"></i>', 0.5)
SPECS = [
    Part("height", _number("{} m", 2, 90), ""),
    Part("soil", _word, ""),
    Part("director", _name, ""),
    Part("family", _name, "", 0.6),
    Part("zone", lambda _: "north", ""),
    Part("isbn", _number("978-1-{}-3", 10000, 99999), "", 0.8),
    Part("released", _number("May {}, 2011", 1, 28), ""),
]
SPEC_MARKUPS = [
    ("<ul>{}</ul>", "<li><b>{}:</b> {{}}</li>"),
    ("<div>{}</div>", "<p>{}: {{}}</p>"),
    ("<table>{}</table>", "<tr><th>{}<td>{{}}"),
    ("<dl>{}</dl>", "<dt>{}<dd>{{}}"),
]
NOISE = [
    Part("", _token, '<p class="visit">{}</p>|<footer>Request {}</footer>'),
    Part("", _number("{}", 1000, 9999), "<footer>Seen {} times today</footer>|<aside>Visitor <b>{}</b></aside>"),
]
METADATA = [
    Part("image", _number("https://a.example/{}.jpg", 1, 999), '<meta property="og:image" content="{}">'),
    Part(
        "gtin", _number("G-{}", 1, 999), '<script type="application/ld+json">{{"@type":"Product","gtin":"{}"}}</script>'
    ),
    Part(
        "", _token, '<script>var state = {{"csrfToken": "{}", "lang": "en"}}</script>|<meta name="csrf" content="{}">'
    ),
]
# What JSON-LD says about a thing, and only `--want` asks for: names, keys and values.
DECLARED = [
    ("currency", "priceCurrency", lambda _: "EUR"),
    ("brand", "brand", lambda _: "Kora"),
    ("condition", "itemCondition", lambda _: "New"),
]
MENUS = [
    ("<nav><ul>{}</ul></nav>", '<li><a href="/c/{n}">{name}</a></li>'),
    ("<ol>{}</ol>", '<li><a href="/c/{n}">{name}</a></li>'),
    ("<ol>{}</ol>", '<li><a href="?f={n}">{name}</a> <span>{n}</span></li>'),
    ("<form><select>{}</select></form>", "<option>{name}</option>"),
]
ADVERT = '<li class="ad"><a href="/ad/{}">Our partner has an offer</a></li>'


class Site:
    def __init__(self, seed: int) -> None:
        self.seed, self.random, self.columns = seed, Random(seed), {}
        self.kind = ("list", "thing", "list", "thing", "table", "shell")[seed % 6]
        self.facts, self.noise, self.metadata = self._some(FACTS, 1, 5), self._some(NOISE), self._some(METADATA)
        self.title, (self.around, row) = self.random.choice(TITLES), self.random.choice(SPEC_MARKUPS)
        self.specs = [part._replace(markups=row.format(part.names.title())) for part in self._some(SPECS, 0, 6)]
        self.parts: dict[str, dict[str, list[str]]] = {}  # of strings: true values that are no column
        self.has = {each for each in ("menu", "heading", "rank", "advert", "others", "marked", "line") if self._coin()}
        if seed % 12 == 3:  # a thing with few facts, beside related ones that say more
            self.facts, self.specs, self.has = [], self.specs[:1], {"others", "marked"}

    def _coin(self) -> bool:
        return self.random.random() < 0.5

    def _some(self, parts: list[Part], least: int = 0, most: int = 2) -> list[Part]:
        chosen = {part.names: part for part in self.random.sample(parts, self.random.randint(least, most))}
        if "old_price" in chosen or (parts is FACTS and self._coin()):
            chosen["price"] = FACTS[0]
        return [part._replace(markups=self.random.choice(part.markups.split("|"))) for part in chosen.values()]

    def _cell(self, names: str, value: str, key: str = "") -> str:
        self.columns.setdefault((names, key), {}).setdefault(self.page_name, []).append(value)
        return value

    def _show(self, parts: list[Part]) -> str:
        values = [part.value(self.random) * (self.random.random() < part.filled) for part in parts]
        cells = [self._cell(part.names, value, part.markups) for part, value in zip(parts, values, strict=True)]
        return "".join(part.markups.format(cell) for part, cell in zip(parts, cells, strict=True) if cell)

    def _record(self, number: int) -> str:
        title, url = _name(self.random) + " " + _word(self.random), f"/p/{self.random.randint(1, 9999)}"
        head = self.title.format(title=self._cell("title name", title), url=self._cell("url link", url))
        rank = f"<span>{self._cell('rank', f'{number + 1}.')}</span>" if "rank" in self.has else ""
        advert = ADVERT.format(_token(self.random)) * (number == 1 and "advert" in self.has)
        return f"<li>{rank}{head}{self._show(self.facts)}</li>{advert}"

    def _line(self) -> str:
        """Several facts in one string, which only `--want` takes apart."""
        taken = {part.names for part in self.facts}
        parts = [part for part in FACTS if part.names in {"price", "date"} - taken and "line" in self.has]
        values = [part.value(self.random) for part in parts]
        for part, value in zip(parts, values, strict=True):
            self.parts.setdefault(part.names, {})[self.page_name] = [value]
        return f"<p>{self._cell('details', ' | '.join([_name(self.random), *values]))}</p>" * bool(parts)

    def _declared(self) -> str:
        name, key, value = DECLARED[self.seed // 2 % len(DECLARED)]
        self.parts.setdefault(name, {})[self.page_name] = [cell := value(self.random)]
        return f'<script type="application/ld+json">{{"@type":"Product","offers":{{"{key}":"{cell}"}}}}</script>'

    def _others(self, count: int) -> str:
        """Cards or reviews under a thing, which a heading, a class or its price tells from results."""
        random = self.random
        cards = [f'<li><a href="/p/{_word(random)}">{_name(random)}</a> <b>${n + 3}.20</b></li>' for n in range(count)]
        reviews = [f'<li class="review"><b>{_word(random)}</b><p>{_prose(random)}</p></li>' for _ in range(count)]
        items = "".join(reviews if "rank" in self.has else cards)
        self._cell("", re.sub("<.*?>", " ", items), "others")
        if "review" in items and any(part.names == "price" for part in self.facts):
            return f"<ul>{items}</ul>"
        return f'<ul class="related">{items}</ul>' if "marked" in self.has else f"<h2>Related</h2><ul>{items}</ul>"

    def page(self, name: str) -> str:
        self.page_name, random, head = name, self.random, ""
        count = range(random.randint(3, 10) + 12 * (self.seed % 4 == 0))
        body = f"<h1>{_name(random)}</h1><p>{_prose(random)}</p>" * ("heading" in self.has)
        if self.kind == "list":
            body += f"<ul>{''.join(map(self._record, count))}</ul>"
        elif self.kind == "table":
            parts = [Part("item", _name, "{}"), Part("stock", _number("{}", 1, 99), "{}"), TICK]
            rows = "".join("<tr>" + "".join(f"<td>{self._show([part])}" for part in parts) for _ in count)
            body += f"<table><tr><th>Item<th>Stock<th>Sale</tr>{rows}</table>"
        elif self.kind == "shell":
            parts = [
                Part("name", _name, ""),
                *(part for part in self.facts if part.names and part.value(random) != "In stock"),
            ]
            rows = count if "heading" in self.has else [0]
            items = [{part.names: self._cell(part.names, part.value(random)) for part in parts} for _ in rows]
            state = {"buildId": _token(random), "props": items if rows is count else items[0]}
            return (
                f'<title>Shop</title><div id="app"></div><script type="application/json">{json.dumps(state)}</script>'
            )
        else:
            title = _name(random)
            self.parts.setdefault("title", {})[name] = [title]
            head = f"<title>{title} | Shop</title>" * ("heading" in self.has) + self._show(self.metadata)
            if "advert" in self.has:
                head += self._declared()
            elif any(part.names == "price" for part in self.facts):
                self.parts.setdefault("currency", {})[name] = ["$"]
            heading = self._cell("title", title + " Review" * (self.seed % 4 == 1))
            body = f"<h1>{heading}</h1>{self._show(self.facts)}{self.around.format(self._show(self.specs))}"
            body += self._line() + self._others(len(count)) * ("others" in self.has)
            body += self._show(self.noise)
        around, entry = MENUS[self.seed // 6 % len(MENUS)]
        links = "".join(entry.format(n=n, name=_name(Random(n))) for n in range(40 + 200 * ("rank" in self.has)))
        menu = around.format(links) * ("menu" in self.has)
        return f"<html><head>{head}</head><body>{menu}{body}</body></html>"


def write_exercises(corpus: Path) -> None:
    for seed in range(SITES):
        site, folder = Site(seed), corpus / "exercises" / str(seed)
        (folder / "pages").mkdir(parents=True)
        for name in (f"{number}.html" for number in range(PAGES)):
            (folder / "pages" / name).write_text(site.page(name), "utf-8")
        judged = [
            {"verdict": "keep" if names else "junk", "names": names.split(), "cells": cells}
            for (names, _), cells in site.columns.items()
        ]
        (folder / "columns.json").write_text(json.dumps(judged), "utf-8")
        true = {
            each["names"][0]: each["cells"] for each in judged if each["names"] not in ([], ["details"])
        } | site.parts
        truth = {
            page: [
                {name: [cell] for name, cell in zip(true, row, strict=True) if cell}
                for row in zip(*(cells[page] for cells in true.values()), strict=True)
            ]
            for page in judged[0]["cells"]
        }
        (folder / "truth.json").write_text(json.dumps(truth), "utf-8")
