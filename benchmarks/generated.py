"""Invented pages for the speed benchmarks, and two invariants of inference.

    generated.py [CORPUS] [--sites N]

Counts the invented sites of `tests/induce/sites.py` that give a wrong table, on their sample and on unseen pages with
a part dropped, added or moved. With a corpus, also learns from up to 20 pages of each class, and counts the pages that
do not fit their own wrapper, and those of them that `infer` does not name; and the tables that give no items.
"""

import argparse
import random
import runpy
import warnings
from collections import Counter
from pathlib import Path

import roadrunner

_SYLLABLES = ["ka", "lo", "mi", "ren", "tu", "vas", "or", "eli", "sun", "dar", "bi", "nox"]


def _words(chance: random.Random, count: int) -> str:
    return " ".join("".join(chance.choices(_SYLLABLES, k=3)) for _ in range(count)).capitalize()


def _frame(links: int) -> str:
    chance = random.Random(0)
    items = [f'<li class="entry"><a href="/browse/section/{n}">{_words(chance, 2)}</a></li>\n' for n in range(links)]
    return "".join(f'<div class="menu"><ul>{"".join(items[n : n + 20])}</ul></div>\n' for n in range(0, links, 20))


def _card(chance: random.Random) -> str:
    number = chance.randrange(10**8)
    badge = '<span class="badge">New</span>' * (chance.random() < 0.2)
    return (
        f'<div class="product"><img src="/covers/{number}.jpg">'
        f'<h4><a href="/book/{number}">{_words(chance, 3)}</a></h4>'
        f'{badge}<span class="price">${chance.randrange(5, 90)}.{chance.randrange(100):02}</span></div>\n'
    )


def _book(chance: random.Random, frame: str) -> str:
    title = _words(chance, 4)
    authors = " and ".join(f'<a href="/by/{n}">{_words(chance, 2)}</a>' for n in range(chance.choice([1, 1, 1, 2, 3])))
    facts = {
        "ISBN-13": chance.randrange(978 * 10**10, 979 * 10**10),
        "Publisher": _words(chance, 2),
        "Date": f"{chance.choice(['May', 'June', 'July'])} {chance.randrange(1990, 2020)}",
    } | ({"Pages": chance.randrange(90, 900)} if chance.random() < 0.8 else {})
    rows = "".join(f"<li><strong>{label}</strong>: {value}</li>\n" for label, value in facts.items())
    story = "".join(f"<p>{_words(chance, 40)}.</p>\n" for _ in range(chance.randint(1, 4)))
    return (
        f'<!doctype html><html><head><meta charset="utf-8"><title>{title}</title></head><body><nav>{frame}</nav>\n'
        f'<main><div class="details"><h2>{title}</h2><h3 class="author">by {authors}</h3>'
        f'<p class="price">${chance.randrange(5, 90)}.95</p><div class="story">{story}</div>'
        f'<ul class="overview-details">{rows}</ul></div>'
        f'<div class="related">{"".join(_card(chance) for _ in range(20))}</div></main></body></html>'
    )


def write_books(folder: Path, count: int, kilobytes: int) -> Path:
    """Pages about one book each, padded to size with menus, as real pages are."""
    folder.mkdir()
    frame = _frame(max(20, (kilobytes - 5) * 13))
    for number in range(count):
        (folder / f"{number:05}.html").write_text(_book(random.Random(number), frame), encoding="utf-8")
    return folder


def write_lists(folder: Path, records: int) -> Path:
    """Two result pages."""
    folder.mkdir()
    for number in range(2):
        chance = random.Random(number)
        cards = "".join(_card(chance) for _ in range(records + number))
        (folder / f"{number}.html").write_text(f'<h1>Books</h1><div class="results">{cards}</div>', encoding="utf-8")
    return folder


def _gives_items(view: roadrunner.Wrapper, pages: list[Path]) -> bool:
    schema = view._schema
    above = {table.name for table in schema.lineage(schema.table())[:-1]}
    own = [name for name, ref in zip(view.columns(), schema.table().columns, strict=True) if ref.table not in above]
    return any(row[name] for row in view.rows(pages) for name in own)


def own_fit(pages: list[Path]) -> Counter[str]:
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        wrapper = roadrunner.infer(pages)
        verdicts = list(wrapper.check(pages))
        blank = sum(not _gives_items(wrapper.edit(main=name), pages) for name in wrapper.tables[1:])
    said = "\n".join(str(warning.message) for warning in caught)
    unfit = [verdict["source"] for verdict in verdicts if verdict["error"]]
    unnamed = sum(f"{name} was left" not in said for name in unfit)
    return Counter(pages=len(pages), unfit=len(unfit), unnamed=unnamed, tables=len(wrapper.tables) - 1, blank=blank)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("corpus", type=Path, nargs="?")
    parser.add_argument("--sites", type=int, default=200)
    args = parser.parse_args()
    faults = runpy.run_path(str(Path(__file__).parents[1] / "tests/induce/sites.py"))["faults"]
    print(f"wrong of {args.sites} sites:", dict(Counter(kind for seed in range(args.sites) for kind in faults(seed))))
    total: Counter[str] = Counter()
    for folder in sorted(args.corpus.glob("*/*/pages")) if args.corpus else ():
        total.update(own := own_fit(sorted(folder.iterdir())[:20]))
        if own["unfit"] or own["blank"]:
            print(folder.parent, dict(own), flush=True)
    if args.corpus:
        print(dict(total))


if __name__ == "__main__":
    main()
