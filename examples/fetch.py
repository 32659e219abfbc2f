"""A Scrapy spider that saves the pages of urls.txt: scrapy runspider examples/fetch.py -O pages.jsonl"""

from pathlib import Path

import scrapy


class Fetch(scrapy.Spider):
    name = "fetch"
    start_urls = Path("urls.txt").read_text().split()
    custom_settings = {"ROBOTSTXT_OBEY": True, "TELNETCONSOLE_ENABLED": False}  # noqa: RUF012

    def parse(self, response):
        yield {"url": response.url, "html": response.text}
