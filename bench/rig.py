"""What the measurements share: a generated site, a database, and a stopwatch."""
import os
import socketserver
import subprocess
import time
from dataclasses import dataclass
from email.utils import formatdate
from pathlib import Path
from typing import Any

from private_postgres import Postgres, program
from support.sol_site import SolSite

BINARY = str(Path(__file__).resolve().parents[1] / "build" / "benchfeed")
USUAL_KERNELS, ROWS, WORKLOADS = 188, 50, 16


class QuickHandler(socketserver.StreamRequestHandler):
    """The site shares the cores with what is measured, so it spares them the parsing of headers."""

    disable_nagle_algorithm = True
    server: Any

    def handle(self) -> None:
        site = self.server.site
        while request := self.rfile.readline():
            while self.rfile.readline().strip():
                pass
            path = request.split()[1].decode()
            site.polled = True
            site.intercept(path, self)
            status, body = site.reply(path)
            self.wfile.write(f"HTTP/1.1 {status} \r\nDate: {formatdate(usegmt=True)}\r\nContent-Length: {len(body)}\r\n"
                             "Content-Type: application/json\r\n\r\n".encode() + body)


def generated_site(kernels: int) -> Any:
    """Renders each reply once, so that a warm server costs as little as it can. Clear `rendered` after a change."""
    site = SolSite(kernels=kernels, rows=ROWS, workloads=WORKLOADS)
    render, site.rendered = site.reply, {}

    def reply(path: str) -> Any:
        if path not in site.rendered:
            site.rendered[path] = render(path)
        return site.rendered[path]

    site.reply = reply
    site.start()
    site.server.RequestHandlerClass = QuickHandler
    return site


@dataclass
class Measurement:
    seconds: float
    peak_mib: float
    output: str


def measure(*command: str, keep_output: bool = False) -> Measurement:
    """Through time(1), since a child of this large process would inherit its peak memory."""
    started = time.perf_counter()
    done = subprocess.run(["/usr/bin/time", "-f", "%M", *command], text=True, check=False, stderr=subprocess.PIPE,
                          stdout=subprocess.PIPE if keep_output else subprocess.DEVNULL)
    seconds = time.perf_counter() - started
    if done.returncode:
        raise RuntimeError(f"{command} failed:\n{done.stderr}")
    return Measurement(seconds, int(done.stderr.split()[-1]) / 1024, done.stdout)


class Database:
    def __init__(self, server: Postgres, name: str) -> None:
        self.server, self.name, self.url = server, name, server.url(name)
        self.empty()

    def empty(self) -> None:
        """Also checkpoints, so that no measurement pays for the one before."""
        for statement in (f"DROP DATABASE IF EXISTS {self.name}", f"CREATE DATABASE {self.name}", "CHECKPOINT"):
            self.sql(statement, self.server.url("postgres"))

    def sql(self, statement: str, url: str = "") -> str:
        return subprocess.run([program("psql"), "-XAtq", "-d", url or self.url, "-c", statement], text=True,
                              check=True, capture_output=True).stdout.strip()

    def wal_bytes(self) -> int:
        return int(self.sql("SELECT pg_current_wal_insert_lsn() - '0/0'"))

    def command(self, site: Any, *arguments: str) -> list[str]:
        return [BINARY, *arguments, "--database", self.url, "--base-url", site.url, "--rate", "0",
                "--config", os.devnull]

    def benchfeed(self, site: Any, *arguments: str, keep_output: bool = False) -> Measurement:
        return measure(*self.command(site, *arguments), keep_output=keep_output)


class Verdicts:
    """Prints each figure beside its target, and remembers whether one was missed."""

    def __init__(self) -> None:
        self.missed = False

    def add(self, case: str, figure: float, most: float, unit: str, detail: str = "") -> None:
        self.missed |= figure > most
        print(f"{'ok    ' if figure <= most else 'MISSED'} {case:<44} {figure:>8.3g} {unit:<6} "
              f"(at most {most:.3g})  {detail}", flush=True)
