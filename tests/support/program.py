"""Runs the built binary as an operator would, and reads what it says."""
import functools
import json
import os
import re
import signal
import subprocess
import threading
import time
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BINARY = Path(os.environ.get("BENCHFEED_BINARY", ROOT / "build" / "benchfeed")).resolve()
PATIENCE = 60
SANITIZER_EXIT = 99


def wait_until(condition, what="the condition", patience=PATIENCE):
    """Returns the condition's first true value."""
    deadline = time.monotonic() + patience
    while not (value := condition()):
        assert time.monotonic() < deadline, f"gave up waiting for {what}"
        time.sleep(0.02)
    return value


@functools.cache
def documented_events():
    """The names of log lines and of stored events. Looking for any other would find nothing, and prove nothing."""
    manual = "".join(path.read_text() for path in (ROOT / "docs").rglob("*.md"))
    return set(re.findall(r"`([a-z]+\.[a-z_]+)`", manual))


class Output:
    """A process's output so far. Logs are JSON unless a test asks for another format."""

    code, stdout, stderr = None, "", ""

    def logs(self, event=None):
        assert event is None or event in documented_events(), f"the manual has no event {event}"
        lines = [json.loads(line) for line in self.stderr.split("\n")[:-1] if line.startswith("{")]
        return [line for line in lines if event in (None, line["event"])]

    @property
    def cycle(self):
        """The last cycle.done line."""
        return self.logs("cycle.done")[-1]

    @property
    def json(self):
        return json.loads(self.stdout)

    @property
    def json_lines(self):
        return [json.loads(line) for line in self.stdout.split("\n")[:-1]]


class Process(Output):
    def __init__(self, command, **options):
        self.popen = subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, encoding="utf-8",
                                      **{"stdin": subprocess.DEVNULL, **options})
        self._lines = {"stdout": [], "stderr": []}
        self._readers = [threading.Thread(target=self._read, args=(name,), daemon=True) for name in self._lines]
        for reader in self._readers:
            reader.start()

    def _read(self, name):
        with getattr(self.popen, name) as stream:
            for line in stream:
                self._lines[name].append(line)

    stdout = property(lambda self: "".join(self._lines["stdout"]))
    stderr = property(lambda self: "".join(self._lines["stderr"]))

    def wait(self, code=0, patience=PATIENCE):
        """Waits for the end, and checks the exit code unless `code` is None."""
        self.code = self.popen.wait(patience)
        for reader in self._readers:
            reader.join()
        assert self.code != SANITIZER_EXIT and code in (None, self.code), f"exit code {self.code}:\n{self.stderr}"
        return self

    def stop(self, code=0):
        self.popen.send_signal(signal.SIGTERM)
        return self.wait(code)

    def kill(self):
        self.popen.kill()
        return self.wait(None)

    def wait_for_log(self, event, count=1):
        def enough():
            ended, lines = self.popen.poll() is not None, self.logs(event)
            if ended and len(lines) < count:
                assert len(self.wait(None).logs(event)) >= count, f"it ended without {event}:\n{self.stderr}"
            return lines if len(lines) >= count else None
        return wait_until(enough, f"{count} times {event}")

    def wait_ticks(self, count):
        """Waits for that many whole passes that begin after this call."""
        return self.wait_for_log("cycle.done", len(self.logs("cycle.done")) + count + 1)[-count:]

    def address(self):
        return self.wait_for_log("http.listening")[-1]["url"]


class Benchfeed:
    """Calls the binary with a database and a loopback site set through the environment."""

    def __init__(self, database_url, base_url):
        inherited = {name: value for name, value in os.environ.items()
                     if not name.upper().startswith(("PG", "BENCHFEED_", "NOTIFY_", "JOURNAL_"))
                     and not name.lower().endswith("_proxy")}
        self.env = {**inherited, "BENCHFEED_DATABASE": database_url, "BENCHFEED_BASE_URL": base_url,
                    "BENCHFEED_RATE": "0", "BENCHFEED_LOG_FORMAT": "json", "BENCHFEED_CONFIG": os.devnull,
                    "ASAN_OPTIONS": f"exitcode={SANITIZER_EXIT}", "UBSAN_OPTIONS": f"exitcode={SANITIZER_EXIT}"}
        self.processes = []

    def start(self, *arguments, env=None, **options):
        """`env` adds variables, or removes those that it sets to None."""
        merged = {name: value for name, value in {**self.env, **(env or {})}.items() if value is not None}
        process = Process([BINARY, *map(str, arguments)], env=merged, **options)
        self.processes.append(process)
        return process

    def __call__(self, *arguments, code=0, **options):
        return self.start(*arguments, **options).wait(code)

    def status(self):
        """That of the first source."""
        return self("status", "--json").json["sources"][0]

    def daemon(self, *arguments, interval="50ms", **options):
        """Starts a daemon and waits for the end of its first pass."""
        process = self.start("daemon", "--interval", interval, *arguments, **options)
        process.wait_for_log("cycle.done")
        return process

    def close(self):
        """Stops what still runs, gently first, so that the leak checker gets its turn."""
        for process in self.processes:
            if process.code is None:
                try:
                    process.stop(None)
                finally:
                    process.popen.kill()
