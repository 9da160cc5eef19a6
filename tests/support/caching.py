"""A cache between benchfeed and a site."""
import hashlib
import time
from email.utils import formatdate


class Cache:
    """Passes replies through, but for those that it was told to hold."""

    def __init__(self, site, etags=False):
        self.site, self.etags, self.held, self.statuses = site, etags, {}, []
        self.copies = {}
        site.intercept = self.answer

    def copy(self):
        """Keeps what the site says now to every request that it has had."""
        self.copies = {path: self.site.reply(path) for path in set(self.site.requests)}

    def hold(self, part="", age=600):
        """From now on, serves the copies whose path has this part."""
        self.held = {path: (*reply, {"Age": age}) for path, reply in self.copies.items() if part in path}

    def hold_without_age(self, part="", age=3600):
        """Only their Date gives these copies away."""
        date = formatdate(time.time() + self.site.clock_ahead - age, usegmt=True)
        self.held = {path: (*reply, {"Date": date}) for path, reply in self.copies.items() if part in path}

    def expire(self):
        self.held = {}

    def answer(self, path, handler):
        status, body, headers = self.held.get(path) or (*self.site.reply(path), {})
        if self.etags:
            headers = {**headers, "ETag": f'"{hashlib.sha256(body).hexdigest()}"'}
            if handler.headers["If-None-Match"] == headers["ETag"]:
                status, body = 304, b""
        self.statuses.append(status)
        return handler.answer(status, body, headers)
