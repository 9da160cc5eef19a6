"""Tables of timings for a source of one's own, as files and from a loopback server."""
import hashlib
import itertools

from .loopback import LoopbackSite

HEADER = "benchmark,solution,gpu,shape,latency_us,time"
UNDATED = "benchmark,solution,gpu,shape,latency_us"


def night(day, latency, solution="mine", shape="n=4096"):
    return f"softmax,{solution},H100,{shape},{latency},2026-09-{day:02}T01:00:00Z"


class Lab:
    """Writes tables and imports them into the source `lab`."""

    def __init__(self, benchfeed, db, folder):
        self.benchfeed, self.db, self.folder, self.numbers = benchfeed, db, folder, itertools.count()

    def write(self, *lines, header=HEADER, name=None):
        file = self.folder / (name or f"table-{next(self.numbers)}.csv")
        file.write_text("".join(f"{line}\n" for line in (header, *lines)))
        return file

    def configure(self, text):
        file = self.folder / "benchfeed.conf"
        file.write_text(text)
        self.benchfeed.env["BENCHFEED_CONFIG"] = str(file)

    def read(self, file, *options, code=0):
        return self.benchfeed("import", file, "--source", "lab", *options, code=code)

    def add(self, *lines, header=HEADER, options=(), code=0):
        return self.read(self.write(*lines, header=header), *options, code=code)

    def history(self):
        """Each result's day and microseconds, oldest first, and whether it is ranked."""
        return [tuple(row.values()) for row in self.db.rows(
            "SELECT extract(day FROM observed_at)::int, latency_ns / 1000.0::float AS us, latency_rank IS NOT NULL "
            "FROM runs WHERE state <> 'superseded' ORDER BY observed_at, latency_ns")]

    def regressions(self):
        return [(event["detail"]["previous_latency_ns"] / 1000, event["detail"]["latency_ns"] / 1000)
                for event in self.db.events("run.regressed")]

    def reasons(self):
        return self.db.column("SELECT reason FROM reject WHERE resolved_at IS NULL ORDER BY 1")


class TableSite(LoopbackSite):
    """Serves `body` at any path, with an ETag."""

    prefix, body = "/results.csv", b""

    def serve(self, path, handler):
        etag = f'"{hashlib.sha256(self.body).hexdigest()}"'
        if handler.headers["If-None-Match"] == etag:
            handler.answer(304, b"")
        else:
            handler.answer(200, self.body, {"Content-Type": "text/csv", "ETag": etag})

    def publish(self, *lines, header=HEADER):
        self.body = "".join(f"{line}\n" for line in (header, *lines)).encode()
