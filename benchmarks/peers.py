"""What a user would write instead: a site's five fields as CSV, with each of the usual tools.

    peers.py lxml|autoscraper|lexbor XPATHS.json FOLDER OUT.csv [MODEL]

`lexbor` only parses, which is the floor for roadrunner. `autoscraper` needs a MODEL that it has learnt.
"""

import csv
import json
import os
import sys


def with_lxml(xpaths):
    from lxml import etree

    parser, records = etree.HTMLParser(encoding="utf-8"), etree.XPath(xpaths["record"])
    fields = [etree.XPath(path, smart_strings=False) for path in xpaths["fields"].values()]

    def cell(nodes):
        texts = [node if isinstance(node, str) else "".join(node.itertext()) for node in nodes]
        return " ".join(" ".join(texts).split())

    return lambda data: [[cell(field(row)) for field in fields] for row in records(etree.fromstring(data, parser))]


def with_autoscraper(xpaths):
    from autoscraper import AutoScraper

    scraper = AutoScraper()
    scraper.load(sys.argv[5])

    def read(data):
        found = scraper.get_result_similar(html=data.decode("utf-8", "replace"), group_by_alias=True)
        return [[" | ".join(found.get(name, [])) for name in xpaths["fields"]]]

    return read


def with_lexbor(_):
    from selectolax.lexbor import LexborHTMLParser

    return lambda data: [[LexborHTMLParser(data).root.tag]]


def main():
    tool, spec, folder, output = sys.argv[1:5]
    with open(spec, encoding="utf-8") as file:  # noqa: PTH123 (pathlib would slow the peers)
        xpaths = json.load(file)
    read = globals()[f"with_{tool}"](xpaths)
    with open(output, "w", encoding="utf-8", newline="") as file:  # noqa: PTH123
        writer = csv.writer(file, lineterminator="\n")
        writer.writerow(["_source", *xpaths["fields"]])
        for path in sorted(entry.path for entry in os.scandir(folder)):
            with open(path, "rb") as page:  # noqa: PTH123
                writer.writerows([path, *row] for row in read(page.read()))


if __name__ == "__main__":
    main()
