"""How well `cluster` sorts a shuffled mix of sites.

    clustering.py CORPUS_SET [--largest N]

Each folder of the set is one site. A page is placed right if it is in its site's largest group, and that group
has more pages of its site than of any other.
"""

import argparse
import random
import time
from collections import Counter
from pathlib import Path

import roadrunner


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--largest", type=int, default=100, help="leave out sites with more pages")
    args = parser.parse_args()
    sites = [sorted(pages.iterdir()) for pages in sorted(args.folder.glob("*/pages"))]
    pages = [page for site in sites if len(site) <= args.largest for page in site]
    random.Random(0).shuffle(pages)
    start = time.process_time()
    groups = [Counter(page.parent.parent.name for page in group) for group in roadrunner.cluster(pages)]
    seconds = time.process_time() - start
    right: Counter[str] = Counter()
    for group in groups:
        site, count = group.most_common(1)[0]
        right[site] = max(right[site], count)
        print(dict(group))
    print(f"{right.total()} of {len(pages)} pages with their own site, in {len(groups)} groups, in {seconds:.1f} s")


if __name__ == "__main__":
    main()
