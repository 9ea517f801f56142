"""Scrapy's side of the workloads, with the settings that its docs advise for speed."""

import json
import os
import sys

from scrapy import Request, Spider
from scrapy.crawler import CrawlerProcess
from scrapy.http import HtmlResponse
from scrapy.linkextractors import LinkExtractor

START_URL = os.environ["START_URL"]


class Fields(Spider):
    name = "fields"
    fields = json.loads(os.environ.get("FIELDS", "{}"))
    links = LinkExtractor()

    def start_requests(self):
        yield Request(START_URL)

    def parse(self, response):
        if not isinstance(response, HtmlResponse):
            return
        values = {name: response.css(css)[:1].xpath("normalize-space()").get() for name, css in self.fields.items()}
        yield {"url": response.url, **values}
        for link in self.links.extract_links(response):
            # The pages link to the internet, which is out of bounds.
            if link.url.startswith(START_URL):
                yield Request(link.url)


class Graph(Spider):
    name = "graph"

    def start_requests(self):
        yield Request(START_URL)

    def parse(self, response):
        profile = response.json()
        yield {"id": profile["id"], "name": profile["name"]}
        for other in profile["follows"]:
            yield response.follow(f"/people/{other}")


process = CrawlerProcess(
    {
        "CONCURRENT_REQUESTS": int(os.environ["CONNECTIONS"]),
        "CONCURRENT_REQUESTS_PER_DOMAIN": int(os.environ["CONNECTIONS"]),
        "CLOSESPIDER_PAGECOUNT": int(os.environ["MAX_PAGES"]),
        "COOKIES_ENABLED": False,
        "RETRY_ENABLED": False,
        "METAREFRESH_ENABLED": False,
        "TELNETCONSOLE_ENABLED": False,
        "LOG_LEVEL": "ERROR",
        "REQUEST_FINGERPRINTER_IMPLEMENTATION": "2.7",
        "FEEDS": {os.environ["OUTPUT"]: {"format": "jsonlines"}},
    }
)
process.crawl({"fields": Fields, "graph": Graph}[sys.argv[1]])
process.start()
