"""How time and memory grow with pages, records and fields; what a second job gains; and the time to start.

    scale.py [PAGES] [--repeat N]

PAGES is a folder of pages of one template. Without one, 1,000 book pages are generated. Times are as in speed.py.
"""

import argparse
import random
import tempfile
from pathlib import Path

import generated
from speed import ROADRUNNER, keep_bytecode, linked, race, run

SHOP = Path(__file__).parent.parent / "examples" / "shop"


def write_facts(folder: Path, count: int) -> Path:
    """Twenty pages, each with a random half of `count` labelled facts."""
    chance = random.Random(0)
    labels = ["".join(chance.choices("bdfgklmnprst", k=8)).capitalize() for _ in range(count)]
    folder.mkdir()
    for number in range(20):
        rows = [f"<tr><th>{label}<td>{chance.randrange(1000)} mm" for label in labels if chance.random() < 0.5]
        (folder / f"{number}.html").write_text(f"<h1>Part {number}</h1><table>{''.join(rows)}</table>")
    return folder


def growth(what: str, folders: list[Path], scratch: Path, repeat: int) -> None:
    wrappers = {each: scratch / f"{each.name}.json" for each in folders}
    infer = {each.name: [ROADRUNNER, "infer", each, "-o", wrappers[each]] for each in folders}
    extract = {each.name: [ROADRUNNER, "extract", wrappers[each], each, "--jobs", 1] for each in folders}
    for name, commands in ("infer", infer), ("extract", extract):
        small, large = race(commands, repeat).values()
        memory = f"{small.megabytes:.0f} to {large.megabytes:.0f} MB"
        print(f"{what}, {name}: {small.cpu:.2f} to {large.cpu:.2f} s, {memory}", flush=True)


def second_job(pages: Path, scratch: Path, repeat: int) -> None:
    extract = [ROADRUNNER, "extract", scratch / f"{pages.name}.json", pages, "--jobs"]
    one, two = race({str(jobs): [*extract, jobs, "-o", scratch / f"{jobs}.csv"] for jobs in (1, 2)}, repeat).values()
    is_same = (scratch / "1.csv").read_bytes() == (scratch / "2.csv").read_bytes()
    print(f"--jobs 2: {one.wall / two.wall:.2f} times as fast by the clock; same bytes: {is_same}", flush=True)


def start_up(scratch: Path, repeat: int) -> None:
    run([ROADRUNNER, "infer", SHOP, "-o", scratch / "shop.json"])
    extract = [ROADRUNNER, "extract", scratch / "shop.json", SHOP / "page-1.html"]
    for name, cost in race({"extract on one page": extract, "--help": [ROADRUNNER, "--help"]}, 5 * repeat).items():
        print(f"{name}: {1000 * cost.cpu:.0f} ms", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("pages", type=Path, nargs="?")
    parser.add_argument("--repeat", type=int, default=3)
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        keep_bytecode(scratch := Path(name))
        start_up(scratch, args.repeat)
        files = sorted((args.pages or generated.write_books(scratch / "books", 1000, 40)).iterdir())
        few, many = linked(scratch / "few", files), linked(scratch / "many", files * 10)
        growth(f"{len(files):,} to {10 * len(files):,} pages", [few, many], scratch, args.repeat)
        second_job(many, scratch, args.repeat)
        lists = [generated.write_lists(scratch / f"list{records}", records) for records in (2000, 20_000)]
        growth("2,000 to 20,000 records a page", lists, scratch, args.repeat)
        facts = [write_facts(scratch / f"facts{count}", count) for count in (50, 500)]
        growth("50 to 500 optional facts", facts, scratch, args.repeat)


if __name__ == "__main__":
    main()
