"""Invented sites with known records, in many kinds of markup, and a judge of the tables that they give."""

import random
import warnings
from dataclasses import dataclass

import roadrunner

THINGS = [
    "lantern",
    "kettle",
    "saddle",
    "anvil",
    "compass",
    "barrel",
    "easel",
    "hammock",
    "ladder",
    "mirror",
    "quilt",
    "teapot",
    "violin",
    "wagon",
]
SORTS = [
    "amber",
    "brisk",
    "copper",
    "dusky",
    "early",
    "faded",
    "gilded",
    "hollow",
    "ivory",
    "keen",
    "lunar",
    "mossy",
    "noble",
    "oaken",
    "plain",
]
TOWNS = ["Ashcombe", "Brayfold", "Cindermoor", "Dunwick", "Fenmarsh", "Garrowby", "Hathmere", "Irthdale", "Kelsworth"]
VALUES = {
    "price": lambda r: f"${r.randrange(5, 900)}.{r.randrange(100):02}",
    "date": lambda r: f"{r.randrange(1, 29)} {r.choice(['March', 'June', 'October'])} {r.randrange(1990, 2025)}",
    "town": lambda r: r.choice(TOWNS),
    "code": lambda r: f"{r.choice('KMPX')}{r.choice('ABR')}-{r.randrange(1000, 9999)}",
    "weight": lambda r: f"{r.randrange(2, 400)} kg",
    "summary": lambda r: f"A {' and '.join(r.sample(SORTS, 3))} piece that goes well with any {r.choice(THINGS)}.",
}
# Around all facts, and around each. Only in the first four does a fact say which it is.
FACTS = [
    ("{}", '<div class="{key}">{value}</div>'),
    ("<ul>{}</ul>", "<li><b>{label}:</b> {value}</li>"),
    ("<dl>{}</dl>", "<dt>{label}</dt><dd>{value}</dd>"),
    ("<p>{}</p>", "{label}: {value}<br>"),
    ("<table>{}</table>", "<tr><th>{label}</th><td>{value}</td></tr>"),
    ("{}", '<div class="row"><span class="key">{label}</span><span class="text">{value}</span></div>'),
    ("{}", "<p>{value}</p>"),
    ('<ul class="facts">{}</ul>', '<li><img src="/icons/{key}.svg"> {value}</li>'),
    ('<div class="flex">{}</div>', '<span class="text-sm grey">{value}</span> '),
]
TITLES = ['<h3><a href="{url}">{title}</a></h3>', '<a class="name" href="{url}">{title}</a>', "<h2>{title}</h2>"]
# Around the list, and around each record.
LISTS = [
    ('<div class="results">{}</div>', '<div class="item">{}</div>'),
    ("<ol>{}</ol>", "<li>{}</li>"),
    ("<section>{}</section>", '<div class="col"><article class="card">{}</article></div>'),
    ("<div>{}</div>", "{}<hr>"),
    ("<table>{}</table>", "<tr><td>{}</td></tr>"),
]
BETWEEN = ["", "", '<div class="advert"><a href="/ad">Sponsored offer</a></div>', "<h4>More from {town}</h4>"]
CHANGES = ("none", "dropped", "added", "moved")


@dataclass
class Page:
    html: str
    records: list[dict[str, str]]


class Site:
    """Result pages for an even seed, and pages about one thing for an odd one."""

    def __init__(self, seed):
        self.random = r = random.Random(seed)
        self.is_list = seed % 2 == 0
        self.keys = r.sample(list(VALUES), r.randint(2, 5))
        self.optional = set(r.sample(self.keys[1:], r.randint(0, min(2, len(self.keys) - 1))))
        self.facts, self.list = r.choice(FACTS), r.choice(LISTS)
        self.title = r.choice(TITLES) if self.is_list else "<h1>{title}</h1>"
        self.between = r.choice(BETWEEN) if "table" not in self.list[0] else ""
        self.has_aside = r.random() < 0.5

    def page(self, change="none"):
        r = self.random
        count = r.randint(4, 9) if self.is_list else 1
        changed = r.randrange(count)
        records, parts = zip(*(self._record(change if at == changed else "none") for at in range(count)), strict=True)
        main = parts[0]
        if self.is_list:
            between = [self.between.format(town=r.choice(TOWNS)) * (r.random() < 0.2) for _ in parts]
            items = "".join(extra + self.list[1].format(part) for extra, part in zip(between, parts, strict=True))
            main = f"<h1>Search</h1>{self.list[0].format(items)}"
        links = "".join(f'<li><a href="/t/{thing}">{thing}</a></li>' for thing in r.sample(THINGS, 3))
        aside = f"<aside><h5>Popular</h5><ul>{links}</ul></aside>" * self.has_aside
        frame = '<nav><a href="/">Home</a> <a href="/help">Help</a></nav><main>{}</main>{}<footer>Corner Shop</footer>'
        return Page(f"<!doctype html><html><body>{frame.format(main, aside)}</body></html>", list(records))

    def _record(self, change):
        r = self.random
        keys = [key for key in self.keys if key not in self.optional or r.random() < 0.7]
        if change == "dropped":
            keys.remove(r.choice(keys))
        if change == "moved":
            keys.append(keys.pop(0))
        record = {key: VALUES[key](r) for key in keys}
        facts = [self.facts[1].format(key=key, label=key.title(), value=value) for key, value in record.items()]
        if change == "added":
            facts.insert(r.randint(0, len(facts)), self.facts[1].format(key="note", label="Note", value="Last one!"))
        record["title"] = f"{r.choice(SORTS).title()} {r.choice(SORTS)} {r.choice(THINGS)}"
        title = self.title.format(url=f"/item/{r.randrange(10**6)}", title=record["title"])
        return record, title + self.facts[0].format("".join(facts))


def faults(seed):
    """What is wrong with the tables of one site: of its sample, and of an unseen page with each change.

    In the sample every cell must be right. On an unseen page a cell may also be empty, if that is reported.
    """
    site = Site(seed)
    sample = [site.page() for _ in range(3 if site.is_list else 8)]
    wrapper, _ = _quietly(lambda: roadrunner.infer([page.html for page in sample]))
    rows, _ = _quietly(lambda: list(wrapper.rows([page.html for page in sample])))
    records = [record for page in sample for record in page.records]
    if len(rows) != len(records):
        return {"sample": f"{len(rows)} rows for {len(records)} records"}
    columns = {}
    for key in ["title", *site.keys]:
        values = [record.get(key) for record in records]
        names = [name for name in rows[0] if all(map(_holds, (row[name] for row in rows), values))]
        if len(set(values) - {None}) > 1:
            if not names:
                return {"sample": f"no column has the {key}"}
            columns[key] = names[0]
    return {change: fault for change in CHANGES if (fault := _unseen(wrapper, columns, site.page(change)))}


def _unseen(wrapper, columns, page):
    rows, is_reported = _quietly(lambda: list(wrapper.rows([page.html])))
    if len(rows) != len(page.records):
        return "" if is_reported else f"{len(rows)} rows for {len(page.records)} records"
    for row, record in zip(rows, page.records, strict=True):
        for key, name in columns.items():
            if not _holds(row[name], record.get(key)) and (row[name] or not is_reported):
                return f"{key} is {row[name]!r}, not {record.get(key)!r}"
    return ""


def _holds(cell, value):
    """A unit that all values have may be cut off."""
    return cell == value or (bool(cell) and f"{cell} kg" == value)


def _quietly(work):
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        return work(), bool(caught)
