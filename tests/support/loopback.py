"""A loopback HTTP server whose answers a test can script."""
import json
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


def encode(content):
    """Bytes stay as they are, a list becomes JSON Lines, in which bytes are lines too, and the rest is JSON."""
    if isinstance(content, bytes):
        return content
    if isinstance(content, list):
        return b"".join(encode(line) + b"\n" for line in content)
    return json.dumps(content, ensure_ascii=False, separators=(",", ":")).encode("utf-8", "backslashreplace")


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_GET(self):
        site = self.server.site
        site.requests.append(self.path)
        site.polled = True
        if not site.intercept(self.path, self):
            site.serve(self.path, self)

    def answer(self, status, body, headers=None):
        """Returns True, so that an intercept can end with it."""
        self.send_response_only(status)
        usual = {"Date": self.date_time_string(time.time() + self.server.site.clock_ahead),
                 "Content-Type": "application/json", "Content-Length": len(body)}
        for name, value in {**usual, **(headers or {})}.items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(body)
        return True

    def log_message(self, *_):
        """Requests are kept in LoopbackSite.requests instead."""


class Server(ThreadingHTTPServer):
    request_queue_size = 64

    def handle_error(self, request, client_address):
        """A client that hangs up early is no error here."""


class LoopbackSite:
    """Subclasses give `reply(path) -> (status, body)`. Set `intercept` to answer a request in its place."""

    prefix = ""
    clock_ahead = 0  # seconds, in the Date header

    def __init__(self):
        self.requests, self.polled = [], False
        self.intercept = lambda path, handler: False

    def serve(self, path, handler):
        handler.answer(*self.reply(path))

    def start(self, port=0):
        self.server = Server(("127.0.0.1", port), Handler)
        self.server.site = self
        threading.Thread(target=self.server.serve_forever, args=(0.02,), daemon=True).start()
        self.url = f"http://127.0.0.1:{self.server.server_port}{self.prefix}"
        return self.url

    def stop(self):
        self.server.shutdown()
        self.server.server_close()

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *_):
        self.stop()

    def asked(self, part):
        """The requests so far whose path has this part."""
        return [path for path in self.requests if part in path]
