"""A PostgreSQL server of one's own that listens on a socket only, for the tests and the benchmarks."""
import glob
import os
import pwd
import shutil
import subprocess
import tempfile
from pathlib import Path
from typing import Mapping, Optional

SUPERUSER = "postgres"


def program(name: str) -> str:
    """The path of one of the server's programs: in BENCHFEED_POSTGRES_BIN, on the PATH, or where Debian keeps them."""
    debian = sorted(glob.glob("/usr/lib/postgresql/*/bin"), key=lambda path: -float(path.split("/")[4]))
    chosen = os.environ.get("BENCHFEED_POSTGRES_BIN")
    server = shutil.which("postgres", path=chosen or os.pathsep.join([*os.get_exec_path(), *debian]))
    found = server and shutil.which(name, path=os.path.dirname(os.path.realpath(server)))
    if not found:
        raise FileNotFoundError(f"PostgreSQL's {name} is not installed")
    return found


class Postgres:
    """Lives in a temporary folder, which is also where its socket is. Use it in a `with` statement."""

    def __init__(self, settings: Optional[Mapping[str, str]] = None, replica_of: Optional["Postgres"] = None) -> None:
        # Not TMPDIR, which may be too long for a socket's path or closed to the server's user.
        self.folder = Path(tempfile.mkdtemp(prefix="benchfeed-pg-", dir="/tmp"))
        self.data = self.folder / "data"
        self.environment: Mapping[str, str] = {}
        # The server refuses to run as root.
        self._owner = pwd.getpwnam("nobody") if os.geteuid() == 0 else None
        if self._owner:
            os.chown(self.folder, self._owner.pw_uid, self._owner.pw_gid)
        self.folder.chmod(0o755)
        if replica_of:
            self.run("pg_basebackup", "-D", str(self.data), "-R", "-c", "fast", "-N", "-d", replica_of.url("postgres"))
        else:
            self.run("initdb", "-D", str(self.data), "-U", SUPERUSER, "-A", "trust", "-E", "UTF8", "--locale=C", "-N")
        everything = {"listen_addresses": "", "unix_socket_directories": str(self.folder), "port": "5432",
                      **(settings or {})}
        with open(self.data / "postgresql.conf", "a", encoding="utf-8") as conf:
            conf.writelines(f"{name} = '{value}'\n" for name, value in everything.items())

    def run(self, name: str, *arguments: str) -> None:
        """Runs one of the server's programs as the server's user."""
        owner = self._owner
        done = subprocess.run([program(name), *arguments], cwd=self.folder, text=True,
                              env={"LC_ALL": "C", **self.environment},
                              stdin=subprocess.DEVNULL, capture_output=True, check=False,
                              user=owner.pw_uid if owner else None, group=owner.pw_gid if owner else None)
        if done.returncode:
            raise RuntimeError(f"{name} failed: {done.stdout}{done.stderr}")

    def control(self, *arguments: str) -> None:
        self.run("pg_ctl", "-D", str(self.data), "-l", str(self.folder / "log"), "-w", *arguments)

    def start(self) -> None:
        self.control("start")

    def stop(self, mode: str = "fast") -> None:
        self.control("stop", "-m", mode)

    def url(self, database: str, user: str = SUPERUSER) -> str:
        return f"postgresql:///{database}?host={self.folder}&port=5432&user={user}"

    def __enter__(self) -> "Postgres":
        self.start()
        return self

    def __exit__(self, *_: object) -> None:
        if (self.data / "postmaster.pid").exists():
            self.stop("immediate")
        shutil.rmtree(self.folder)
