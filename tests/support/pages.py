"""Reads what `benchfeed serve` answers, and a small made-up contest for it to show."""
import http.client
import json
from contextlib import closing
from html.parser import HTMLParser
from urllib.parse import urldefrag, urljoin, urlsplit

ADA, BO, CHEN = ({"user_id": 1, "username": "Ada"}, {"user_id": 2, "username": "Bo"},
                 {"user_id": 3, "username": "张量小队"})


def set_up_contest(site):
    """On the first kernel Bo leads by score and Ada by latency. Only Bo has tried the second; nobody the third."""
    for rows in site.rows.values():
        rows.clear()
    return {"ada": site.submit(1, **ADA, latency_ms=0.05, sol_score=0.7),
            "bo": site.submit(1, **BO, latency_ms=0.06, sol_score=0.8),
            "chen": site.submit(1, **CHEN, latency_ms=0.1, sol_score=0.65),
            "other": site.submit(2, **BO, latency_ms=0.09, sol_score=0.6)}


def line_with(text, part):
    """The first line that has the part, with single spaces."""
    return " ".join(next(line for line in text.splitlines() if part in line).split())


class Page(HTMLParser):
    def __init__(self, url, status, headers, body):
        super().__init__()
        self.url, self.status, self.headers, self.body = url, status, headers, body
        self.tags, self.text = [], ""
        if headers.get("Content-Type", "").startswith("text/html"):
            self.feed(body)

    def handle_starttag(self, tag, attrs):
        self.tags.append((tag, dict(attrs)))

    def handle_data(self, data):
        self.text += data

    @property
    def json(self):
        return json.loads(self.body)

    @property
    def links(self):
        """Everything that it refers to, as absolute addresses."""
        return [urljoin(self.url, attributes[name]) for _, attributes in self.tags
                for name in ("href", "src", "action") if name in attributes]


def fetch(url, status=200, method="GET"):
    """Checks the status unless it is None."""
    parts = urlsplit(url)
    assert parts.hostname == "127.0.0.1"
    with closing(http.client.HTTPConnection(parts.netloc, timeout=60)) as connection:
        connection.request(method, urldefrag(url).url.removeprefix(f"http://{parts.netloc}"))
        answer = connection.getresponse()
        page = Page(url, answer.status, answer.headers, answer.read().decode())
    assert status in (None, page.status), f"{url} gave {page.status}: {page.text or page.body}"
    return page


def serve(benchfeed, *arguments, **options):
    """Starts a server, and returns its address."""
    return benchfeed.start("serve", "--listen", "0", *arguments, **options).address()


def crawl(address):
    """Every page of ours that links lead to, each of which must answer 200."""
    pages, waiting = {}, [address + "/"]
    while waiting:
        url = urldefrag(waiting.pop()).url
        if url not in pages:
            pages[url] = fetch(url)
            waiting += [link for link in pages[url].links if link.startswith(address)]
    return pages
