#!/usr/bin/env python3
"""The share of the `pairs` set's label and value pairs that `extract --pairs` finds.

    pairs.py CORPUS [--verbose]

The wrapper is inferred from every second page, and pairs are counted on the others. A pair is found when the page's
label has the true label's words, and the value has the same letters and digits.
"""

import argparse
import json
from collections import Counter
from pathlib import Path

from accuracy import split, words

import roadrunner


def letters(text: str) -> str:
    return "".join(words(text))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--verbose", action="store_true", help="show the labels that were missed")
    args = parser.parse_args()
    total = Counter[str]()
    for truth_file in sorted(args.corpus.glob("pairs/*/truth.json")):
        truth = json.loads(truth_file.read_text("utf-8"))
        sample, unseen = split(truth_file.parent)
        wrapper = roadrunner.infer(sample)
        counts, missed = Counter[str](), Counter[str]()
        for page in unseen:
            given = [(letters(row["label"]), letters(row["value"])) for row in wrapper.pairs([page])]
            counts["given"] += len(given)
            for label, values in (pair for record in truth[page.name] for pair in record.items()):
                accepted = {*map(letters, values), letters(" ".join(values))}
                found = any(letters(label) in ours and value in accepted for ours, value in given)
                counts.update(wanted=1, found=found)
                missed[label] += not found
        name = truth_file.parent.name
        print(f"{name:30} found {counts['found']} of {counts['wanted']}, among {counts['given']} pairs given")
        if args.verbose:
            print("    missed:", dict(+missed))
        total += counts
    if not total["wanted"]:
        parser.error("no class found")
    print(f"recall {total['found'] / total['wanted']:.3f}")


if __name__ == "__main__":
    main()
