"""The time that `roadrunner extract` takes, as a multiple of a hand-written lxml script's.

    speed.py [SITE ...] [--repeat N] [--autoscraper PYTHON]

A SITE is a folder with pages/ and xpaths.json: {"record": XPATH, "fields": {NAME: XPATH, ...}}, five fields. Without
one, 2,000 book pages are generated. The wrapper is inferred from 20 pages, and its five fields are the columns that
share the most words with the script's; `agree` is that share.

Times are CPU time of the whole process, on one job. The commands take turns, and each one's median run counts.
It runs on Unix only.
"""

import argparse
import csv
import json
import os
import re
import subprocess
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path
from statistics import fmean, geometric_mean, median
from typing import NamedTuple

import generated

ROADRUNNER = Path(sys.executable).with_name("roadrunner")
# autoscraper is so slow that it gets only so many pages, and its time is scaled up.
AUTOSCRAPER_PAGES = 10

# The rivals are scripts of their own, so that they do not pay for this file's imports. Each defines `rows`.
RIVAL = """
import csv, json, os, sys
spec_path, folder, output = sys.argv[1:4]
spec = json.load(open(spec_path, encoding="utf-8"))
{}
with open(output, "w", encoding="utf-8", newline="") as file:
    sheet = csv.writer(file)
    sheet.writerow(["_source", *spec["fields"]])
    for path in sorted(entry.path for entry in os.scandir(folder)):
        sheet.writerows([path, *row] for row in rows(open(path, "rb").read()))
"""
LXML = """
from lxml import etree
parser, records = etree.HTMLParser(encoding="utf-8"), etree.XPath(spec["record"])
fields = [etree.XPath(path, smart_strings=False) for path in spec["fields"].values()]
def cell(nodes):
    return " ".join(" ".join(node if isinstance(node, str) else "".join(node.itertext()) for node in nodes).split())
def rows(data):
    return [[cell(field(record)) for field in fields] for record in records(etree.fromstring(data, parser))]
"""
BARE_PARSER = """
from selectolax.lexbor import LexborHTMLParser
bytes(16 << 20)  # as in roadrunner: after this, glibc keeps freed memory for the next page
def rows(data):
    return [[LexborHTMLParser(data, options=1).root.tag]]
"""
AUTOSCRAPER = """
from autoscraper import AutoScraper
scraper, first = AutoScraper(), next(csv.DictReader(open(sys.argv[4], encoding="utf-8")))
html = open(first.pop("_source"), encoding="utf-8", errors="replace").read()
scraper.build(html=html, wanted_dict={name: [value] for name, value in first.items()})
def rows(data):
    found = scraper.get_result_similar(html=data.decode("utf-8", "replace"), group_by_alias=True)
    return [[" | ".join(found.get(name, [])) for name in spec["fields"]]]
"""


class Cost(NamedTuple):
    cpu: float
    wall: float
    megabytes: float


def run(command: list[object]) -> Cost:
    start = time.perf_counter()
    process = subprocess.Popen(list(map(str, command)), stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if os.waitstatus_to_exitcode(status) not in (0, 3):
        sys.exit(f"failed: {' '.join(map(str, command))[:300]}")
    return Cost(usage.ru_utime + usage.ru_stime, time.perf_counter() - start, usage.ru_maxrss / 1024)


def race(commands: dict[str, list[object]], repeat: int) -> dict[str, Cost]:
    rounds = [{name: run(command) for name, command in commands.items()} for _ in range(repeat)]
    return {name: Cost(*map(median, zip(*(each[name] for each in rounds), strict=True))) for name in commands}


def keep_bytecode(scratch: Path) -> None:
    """An installed package has its bytecode, but a checkout may have been told not to write any."""
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    os.environ["PYTHONPYCACHEPREFIX"] = str(scratch / "bytecode")


def linked(folder: Path, pages: list[Path]) -> Path:
    folder.mkdir()
    for number, page in enumerate(pages):
        (folder / f"{number:06}.html").symlink_to(page.resolve())
    return folder


def words_by_column(path: Path) -> dict[str, Counter[str]]:
    csv.field_size_limit(sys.maxsize)
    with path.open(encoding="utf-8", newline="") as file:
        rows = list(csv.DictReader(file))[:2000]
    return {name: Counter(word for row in rows for word in re.findall(r"\w+", row[name])) for name in list(rows[0])[1:]}


def nearest_columns(theirs: Path, ours: Path) -> list[tuple[float, str]]:
    """For each of the script's columns, the share of words that our nearest column has in common, and its name."""
    offered = words_by_column(ours)
    return [
        max((2 * (own & wanted).total() / (own + wanted).total(), name) for name, own in offered.items())
        for wanted in words_by_column(theirs).values()
    ]


def autoscraper_seconds(python: Path, site: Path, files: list[Path], scratch: Path) -> float:
    """It learns from the script's first row. That and its start-up are not counted."""
    command = [python, "-c", RIVAL.format(AUTOSCRAPER), site / "xpaths.json"]
    folders = linked(scratch / "none", []), linked(scratch / "few", files[:AUTOSCRAPER_PAGES])
    commands = {each.name: [*command, each, scratch / "auto.csv", scratch / "lxml.csv"] for each in folders}
    none, few = race(commands, 3).values()
    return (few.cpu - none.cpu) * len(files) / AUTOSCRAPER_PAGES


def ratios_of(site: Path, scratch: Path, repeat: int, autoscraper: Path | None) -> dict[str, float]:
    files = sorted((site / "pages").iterdir())
    run([ROADRUNNER, "infer", *files[:: max(1, len(files) // 20)][:20], "-o", scratch / "w.json"])
    extract = [ROADRUNNER, "extract", scratch / "w.json", site / "pages", "--jobs", 1, "-o", scratch / "ours.csv"]
    commands: dict[str, list[object]] = {
        name: [sys.executable, "-c", RIVAL.format(code), site / "xpaths.json", site / "pages", scratch / f"{name}.csv"]
        for name, code in (("lxml", LXML), ("parser", BARE_PARSER))
    }
    run(commands["lxml"]), run(extract)
    five = nearest_columns(scratch / "lxml.csv", scratch / "ours.csv")
    commands |= {"five": [*extract, "--fields", ",".join(dict.fromkeys(name for _, name in five))], "default": extract}
    seconds = {name: cost.cpu for name, cost in race(commands, repeat).items()}
    if autoscraper:
        seconds["autoscraper"] = autoscraper_seconds(autoscraper, site, files, scratch)
    script = seconds.pop("lxml")
    ratios = {name: each / script for name, each in seconds.items()}
    figures = "  ".join(f"{name} {ratio:.2f}" for name, ratio in ratios.items())
    agree = fmean(share for share, _ in five)
    print(f"{site.name:16} {len(files):5,} pages  lxml {script:.2f} s  {figures}  agree {agree:.2f}", flush=True)
    return ratios


def generated_site(folder: Path) -> Path:
    folder.mkdir()
    generated.write_books(folder / "pages", 2000, 40)
    fields = {"title": "//h2", "author": '//h3[@class="author"]/a'}
    fields |= {name: f'//li[strong="{name}"]/text()' for name in ("ISBN-13", "Publisher", "Date")}
    (folder / "xpaths.json").write_text(json.dumps({"record": "/html", "fields": fields}), encoding="utf-8")
    return folder


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("sites", type=Path, nargs="*")
    parser.add_argument("--repeat", type=int, default=5)
    parser.add_argument("--autoscraper", type=Path, metavar="PYTHON", help="an interpreter that can import it")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        keep_bytecode(scratch := Path(name))
        sites = args.sites or [generated_site(scratch / "books")]
        ratios = [ratios_of(site, Path(tempfile.mkdtemp(dir=scratch)), args.repeat, args.autoscraper) for site in sites]
        print("geometric mean", *(f"{key} {geometric_mean(each[key] for each in ratios):.2f}" for key in ratios[0]))


if __name__ == "__main__":
    main()
