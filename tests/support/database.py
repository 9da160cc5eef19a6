"""A test's own database."""
import fnmatch
import functools
import itertools
import os
from contextlib import closing, contextmanager

import psycopg2
import psycopg2.extras

from .program import Benchfeed, documented_events

_numbers = itertools.count()


def execute(url, sql, parameters=()):
    """Rows as dicts, on a connection of their own, so that a restarted server is no obstacle."""
    with closing(psycopg2.connect(url, options="-c search_path=benchfeed -c timezone=UTC",
                                  client_encoding="UTF8")) as connection:
        connection.autocommit = True
        with connection.cursor(cursor_factory=psycopg2.extras.RealDictCursor) as cursor:
            cursor.execute(sql, parameters or None)
            return [dict(row) for row in cursor] if cursor.description else []


@functools.cache
def template_with_schema(server):
    """Copying a database is quicker than creating the schema in each."""
    template = Database(server, empty=True)
    Benchfeed(template.url, "http://127.0.0.1:9")("migrate")
    return template.name


class Database:
    def __init__(self, server, options="", empty=False):
        """It has benchfeed's schema, unless it is `empty` or has `options` for CREATE DATABASE."""
        template = "template0" if empty or options else template_with_schema(server)
        self.server, self.name = server, f"test_{os.getpid()}_{next(_numbers)}"
        self.url = server.url(self.name)
        execute(server.url("postgres"), f"CREATE DATABASE {self.name} TEMPLATE {template} {options}")

    def drop(self):
        execute(self.server.url("postgres"), f"DROP DATABASE {self.name} WITH (FORCE)")

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.drop()

    @contextmanager
    def away(self):
        """Ends its sessions, and takes no new ones meanwhile."""
        admin = self.server.url("postgres")
        execute(admin, f"ALTER DATABASE {self.name} ALLOW_CONNECTIONS false")
        execute(admin, "SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE datname = %s", (self.name,))
        yield
        execute(admin, f"ALTER DATABASE {self.name} ALLOW_CONNECTIONS true")

    def ask_for_password(self, role):
        """The server heeds it a moment later."""
        rules = self.server.data / "pg_hba.conf"
        rules.write_text(f"local all {role} scram-sha-256\n{rules.read_text()}")
        self.server.control("reload")

    def rows(self, sql, *parameters):
        return execute(self.url, sql, parameters)

    def column(self, sql, *parameters):
        return [next(iter(row.values())) for row in self.rows(sql, *parameters)]

    def value(self, sql, *parameters):
        (value,) = self.column(sql, *parameters)
        return value

    def count(self, view):
        return self.value(f"SELECT count(*) FROM {view}")

    def contents(self, view):
        """Its rows as text, in order."""
        return self.column(f"SELECT whole::text FROM {view} whole ORDER BY 1")

    def spec(self, digest):
        return self.value("SELECT manifest -> 'spec' FROM manifests WHERE digest = %s", digest)

    def run_of(self, row):
        """The current run of a site's row, or None."""
        found = self.rows("SELECT * FROM runs WHERE external_id = %s AND state <> 'superseded'",
                          f"submission/{row['id']}")
        return found[0] if found else None

    def events(self, kind="%"):
        assert fnmatch.filter(documented_events(), kind.replace("%", "*")), f"the manual has no event {kind}"
        return self.rows("SELECT * FROM events WHERE kind LIKE %s ORDER BY id", kind)

    def snapshot(self):
        """The runs, without what depends on when they were read."""
        return self.rows("SELECT digest, external_id, state, participant, latency_rank FROM runs ORDER BY digest")
