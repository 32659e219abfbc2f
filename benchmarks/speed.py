"""Whole-process time and memory of the command, beside hand-written scrapers.

    speed.py [PAGES] [--repeat N]

PAGES is the folder of book pages that `peers.py` has XPaths for; without it, 2,000 such pages are generated.
Commands that are compared take turns, and each one's median run counts (of three, for the long ones). Not the best:
on a machine whose speed drifts, a short run can be lucky throughout, and a long one cannot.
Needs the `benchmarks` extra, and Unix.
"""

import argparse
import csv
import os
import shlex
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median
from typing import NamedTuple

import generated
from peers import XPATHS

ROADRUNNER = [str(Path(sys.executable).with_name("roadrunner"))]
PEERS = [sys.executable, str(Path(__file__).with_name("peers.py"))]
# autoscraper is so slow that it gets this share of the pages, and its time is scaled up.
AUTOSCRAPER_SHARE = 20


class Cost(NamedTuple):
    cpu: float
    wall: float
    megabytes: float


def run(command: list[object]) -> Cost:
    start = time.perf_counter()
    process = subprocess.Popen(list(map(str, command)), stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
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


def teach_autoscraper(scratch: Path) -> list[object]:
    """From the first page and the baseline's values for it. In a process of its own, to keep this one small."""
    with (scratch / "lxml.csv").open(encoding="utf-8") as file:
        row = next(csv.DictReader(file))
    wanted = {name: [row[name].split(" | ")[0], ": " + row[name]] for name in XPATHS}
    script = (
        "import sys, autoscraper; scraper = autoscraper.AutoScraper();"
        f"scraper.build(html=open(sys.argv[1], errors='replace').read(), wanted_dict={wanted!r});"
        "scraper.save(sys.argv[2])"
    )
    return [sys.executable, "-c", script, row["_source"], scratch / "model.json"]


def against_peers(pages: Path, scratch: Path, repeat: int) -> None:
    files = sorted(pages.iterdir())
    run([*ROADRUNNER, "infer", *files[:40:2], "-o", scratch / "w.json"])
    extract = [*ROADRUNNER, "extract", scratch / "w.json", pages]
    commands: dict[str, list[object]] = {
        **{tool: [*PEERS, tool, pages, scratch / f"{tool}.csv"] for tool in ("lxml", "parsel", "lexbor")},
        "five fields": [*extract, "--fields", ",".join(XPATHS), "--jobs", 1, "-o", scratch / "five.csv"],
        "default table": [*extract, "--jobs", 1, "-o", scratch / "one.csv"],
        "default table, --jobs 2": [*extract, "--jobs", 2, "-o", scratch / "two.csv"],
    }
    # Two processes that share nothing show the most that a second core gives on this machine.
    one, two = (shlex.join(map(str, [*PEERS, "lexbor", pages, scratch / name])) for name in ("a.csv", "b.csv"))
    commands["lexbor, twice at once"] = ["sh", "-c", f"{one} & {two} && wait $!"]
    costs = race(commands, repeat)
    run(teach_autoscraper(scratch))
    few = linked(scratch / "few", files[::AUTOSCRAPER_SHARE])
    slow = run([*PEERS, "autoscraper", few, scratch / "auto.csv", scratch / "model.json"])
    costs["autoscraper, scaled up"] = Cost(slow.cpu * AUTOSCRAPER_SHARE, slow.wall * AUTOSCRAPER_SHARE, slow.megabytes)
    print(f"{len(files):,} pages{'':16}  CPU s  of lxml  wall s     MB")
    for name, (cpu, wall, megabytes) in costs.items():
        print(f"  {name:25} {cpu:6.2f} {cpu / costs['lxml'].cpu:8.2f} {wall:7.2f} {megabytes:6.0f}")
    gain = costs["default table"].wall / costs["default table, --jobs 2"].wall
    same = [
        (scratch / a).read_bytes() == (scratch / b).read_bytes()
        for a, b in [("five.csv", "lxml.csv"), ("one.csv", "two.csv")]
    ]
    ceiling = 2 * costs["lexbor"].wall / costs["lexbor, twice at once"].wall
    print(f"two independent processes do {ceiling:.2f} times the work of one")
    print(f"five fields give lxml's bytes: {same[0]}")
    print(f"--jobs 2 is {gain:.2f} times as fast, with the same bytes: {same[1]}")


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


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("pages", type=Path, nargs="?")
    parser.add_argument("--repeat", type=int, default=5)
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        # Installed packages have their bytecode; a checkout may be told not to write any.
        os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
        os.environ["PYTHONPYCACHEPREFIX"] = str(scratch / "bytecode")
        pages = args.pages or generated.write_books(scratch / "books", 2000, 40)
        against_peers(pages, scratch, args.repeat)
        files, fewer = sorted(pages.iterdir()), min(3, args.repeat)
        many = linked(scratch / "many", files * 10)
        growth(f"{len(files):,} to {10 * len(files):,} pages", pages, many, scratch, fewer)
        extract = [*ROADRUNNER, "extract", scratch / "w.json", many, "--jobs"]
        one, two = race({"one": [*extract, 1], "two": [*extract, 2]}, fewer).values()
        print(f"--jobs 2 on {10 * len(files):,} pages: {one.wall / two.wall:.2f} times as fast")
        lists = [generated.write_lists(scratch / f"list{records}", records) for records in (1000, 10_000)]
        growth("1,000 to 10,000 records a page", *lists, scratch, fewer)
        large = generated.write_books(scratch / "heavy", 20, 100)
        rest = {
            "infer from 20 generated pages of 100 KB": ["infer", large, "-o", scratch / "w.json"],
            "--help": ["--help"],
        }
        for title, cost in race({title: [*ROADRUNNER, *rest[title]] for title in rest}, args.repeat).items():
            print(f"{title}: {cost.cpu:.2f} s")


if __name__ == "__main__":
    main()
