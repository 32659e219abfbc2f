"""Whole-process time and memory of the command, beside hand-written scrapers.

    speed.py [SITE ...] [--repeat N] [--scale]

A SITE is a folder with pages/ and xpaths.json: {"record": XPATH, "fields": {NAME: XPATH, ...}}, five fields. Without
one, 2,000 book pages are generated. The wrapper is inferred from 20 pages, and its five fields are the columns that
share the most words with the lxml script's; `agree` is that share. --scale adds more pages, jobs and records.
Commands that are compared take turns, and each one's median run counts (of three, for the long ones). Not the best:
on a machine whose speed drifts, a short run can be lucky throughout, and a long one cannot.
Needs the `benchmarks` extra, and Unix.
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

ROADRUNNER = [str(Path(sys.executable).with_name("roadrunner"))]
PEERS = [sys.executable, str(Path(__file__).with_name("peers.py"))]
# autoscraper is so slow that it gets so many pages, and its time is scaled up.
AUTOSCRAPER_PAGES = 10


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


def linked(folder: Path, pages: list[Path]) -> Path:
    folder.mkdir()
    for number, page in enumerate(pages):
        (folder / f"{number:06}.html").symlink_to(page.resolve())
    return folder


def rows_of(path: Path) -> list[dict[str, str]]:
    csv.field_size_limit(sys.maxsize)
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def five_fields(theirs: Path, ours: Path) -> list[tuple[float, str]]:
    """For each of the script's columns, the share of words that our nearest column has in common, and its name."""

    def words(path: Path) -> dict[str, Counter[str]]:
        rows = rows_of(path)[:2000]
        return {name: Counter(w for row in rows for w in re.findall(r"\w+", row[name])) for name in list(rows[0])[1:]}

    offered = words(ours)
    return [
        max((2 * (own & wanted).total() / (own + wanted).total(), name) for name, own in offered.items())
        for wanted in words(theirs).values()
    ]


def autoscraper_cost(site: Path, files: list[Path], scratch: Path) -> float:
    """It learns from the first page and the script's first row. Its start-up is counted once."""
    row = rows_of(scratch / "lxml.csv")[0]
    page, model = row.pop("_source"), scratch / "model.json"
    wanted = {name: [value] for name, value in row.items()}
    script = (
        "import sys, autoscraper; scraper = autoscraper.AutoScraper();"
        f"scraper.build(html=open(sys.argv[1], errors='replace').read(), wanted_dict={wanted!r});"
        "scraper.save(sys.argv[2])"
    )
    run([sys.executable, "-c", script, page, model])
    folders = linked(scratch / "none", []), linked(scratch / "few", files[:AUTOSCRAPER_PAGES])
    start, few = (
        run([*PEERS, "autoscraper", site / "xpaths.json", each, scratch / "a.csv", model]).cpu for each in folders
    )
    return start + (few - start) * len(files) / AUTOSCRAPER_PAGES


def against_peers(site: Path, scratch: Path, repeat: int) -> dict[str, float]:
    pages = site / "pages"
    files = sorted(pages.iterdir())
    run([*ROADRUNNER, "infer", *files[:: max(1, len(files) // 20)][:20], "-o", scratch / "w.json"])
    extract = [*ROADRUNNER, "extract", scratch / "w.json", pages, "--jobs", 1, "-o", scratch / "ours.csv"]
    commands = {
        tool: [*PEERS, tool, site / "xpaths.json", pages, scratch / f"{tool}.csv"] for tool in ("lxml", "lexbor")
    }
    run(commands["lxml"]), run(extract)
    five = five_fields(scratch / "lxml.csv", scratch / "ours.csv")
    commands |= {"five": [*extract, "--fields", ",".join(name for _, name in five)], "default": extract}
    costs = {name: cost.cpu for name, cost in race(commands, repeat).items()}
    costs["autoscraper"] = autoscraper_cost(site, files, scratch)
    ratios = {name: cost / costs["lxml"] for name, cost in costs.items() if name != "lxml"}
    figures = "  ".join(f"{name} {ratio:.2f}" for name, ratio in ratios.items())
    agree = fmean(share for share, _ in five)
    print(f"{site.name:16} {len(files):5,} pages  lxml {costs['lxml']:.2f} s  {figures}  agree {agree:.2f}", flush=True)
    return ratios


def growth(what: str, small: Path, large: Path, scratch: Path, repeat: int) -> None:
    folders = {"small": small, "large": large}
    infer = race({size: [*ROADRUNNER, "infer", each, "-o", scratch / size] for size, each in folders.items()}, repeat)
    extract = race(
        {size: [*ROADRUNNER, "extract", scratch / "small", each, "--jobs", 1] for size, each in folders.items()}, repeat
    )
    for name, costs in (("infer", infer), ("extract", extract)):
        a, b = costs["small"], costs["large"]
        memory = f"{a.megabytes:.0f} to {b.megabytes:.0f} MB"
        print(f"{what}, {name}: {a.cpu:.2f} to {b.cpu:.2f} s ({b.cpu / a.cpu:.1f} times), {memory}")


def at_scale(pages: Path, scratch: Path, repeat: int) -> None:
    files = sorted(pages.iterdir())
    many = linked(scratch / "many", files * 10)
    growth(f"{len(files):,} to {10 * len(files):,} pages", pages, many, scratch, repeat)
    extract = [*ROADRUNNER, "extract", scratch / "small", many, "--jobs"]
    one, two = race({str(jobs): [*extract, jobs, "-o", scratch / f"{jobs}.csv"] for jobs in (1, 2)}, repeat).values()
    is_same = (scratch / "1.csv").read_bytes() == (scratch / "2.csv").read_bytes()
    print(f"--jobs 2 on {10 * len(files):,} pages: {one.wall / two.wall:.2f} times as fast, same bytes: {is_same}")
    lists = [generated.write_lists(scratch / f"list{records}", records) for records in (2000, 20_000)]
    growth("2,000 to 20,000 records a page", *lists, scratch, repeat)
    print(f"--help: {race({'help': [*ROADRUNNER, '--help']}, repeat)['help'].cpu:.2f} s")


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
    parser.add_argument("--scale", action="store_true", help="also time the first site at scale")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        # Installed packages have their bytecode; a checkout may be told not to write any.
        os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
        os.environ["PYTHONPYCACHEPREFIX"] = str(scratch / "bytecode")
        sites = args.sites or [generated_site(scratch / "books")]
        ratios = [against_peers(site, Path(tempfile.mkdtemp(dir=scratch)), args.repeat) for site in sites]
        print("geometric mean", *(f"{key} {geometric_mean(each[key] for each in ratios):.2f}" for key in ratios[0]))
        if args.scale:
            at_scale(sites[0] / "pages", scratch, min(3, args.repeat))


if __name__ == "__main__":
    main()
