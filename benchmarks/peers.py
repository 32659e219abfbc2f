"""What a user would write instead: five fields of a book page as CSV, with each of the usual tools.

    peers.py lxml|parsel|autoscraper|lexbor FOLDER OUT.csv [MODEL]

`lexbor` only parses, which is the floor for roadrunner. `autoscraper` needs a MODEL that it has learnt.
"""

import csv
import os
import sys

DETAILS = '(//ul[@class="overview-details"])[1]/li[strong="{}"]/text()'
XPATHS = {
    "title": '//div[contains(@class, "details")]/h2/text()',
    "author": '//h3[@class="author"]/a/text()',
    "isbn_13": DETAILS.format("ISBN-13"),
    "publisher": DETAILS.format("Publisher"),
    "date": DETAILS.format("Date"),
}


def cell(texts):
    return " | ".join(filter(None, (" ".join(text.split()).removeprefix(": ") for text in texts)))


def with_lxml():
    from lxml import etree

    parser, queries = etree.HTMLParser(encoding="utf-8"), [etree.XPath(path) for path in XPATHS.values()]

    def read(data):
        tree = etree.fromstring(data, parser)
        return [cell(query(tree)) for query in queries]

    return read


def with_parsel():
    from parsel import Selector

    def read(data):
        page = Selector(data.decode("utf-8", "replace"))
        return [cell(page.xpath(path).getall()) for path in XPATHS.values()]

    return read


def with_autoscraper():
    from autoscraper import AutoScraper

    scraper = AutoScraper()
    scraper.load(sys.argv[4])

    def read(data):
        found = scraper.get_result_exact(html=data.decode("utf-8", "replace"), group_by_alias=True)
        return [cell(found.get(name, [])) for name in XPATHS]

    return read


def with_lexbor():
    from selectolax.lexbor import LexborHTMLParser

    return lambda data: [LexborHTMLParser(data).root.tag]


def main():
    tool, folder, output = sys.argv[1:4]
    read = globals()[f"with_{tool}"]()
    with open(output, "w", encoding="utf-8", newline="") as file:  # noqa: PTH123 (pathlib would slow the peers)
        writer = csv.writer(file, lineterminator="\n")
        writer.writerow(["_source", *XPATHS])
        for path in sorted(entry.path for entry in os.scandir(folder)):
            with open(path, "rb") as page:  # noqa: PTH123
                writer.writerow([path, *read(page.read())])


if __name__ == "__main__":
    main()
