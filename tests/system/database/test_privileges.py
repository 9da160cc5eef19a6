"""The roles of deploy/roles.sql, none of which is a superuser."""
import socket
from concurrent.futures import ThreadPoolExecutor

import psycopg2
import pytest
from private_postgres import Postgres, program
from support.database import execute
from support.operating import run
from support.pages import fetch
from support.program import PATIENCE, ROOT

pytestmark = pytest.mark.empty_database
READERS = [("status",), ("events",), ("rejects",), ("boards",), ("board", "rms_norm"), ("runs", "rms_norm"),
           ("show", "1001"), ("compare", "1001"), ("export",), ("export", "standings"), ("verify",)]


def psql(url, script):
    run(program("psql"), "-X", "-v", "ON_ERROR_STOP=1", url, input=script)


@pytest.mark.parametrize("administrator", ["postgres", "managed"])
def test_the_service_root_and_the_pages_have_what_they_need_and_no_more(benchfeed, db, administrator):
    with Postgres({"fsync": "off"}) as server:
        execute(server.url("postgres"), "CREATE ROLE managed LOGIN CREATEROLE CREATEDB")
        service, root, reader = (server.url("benchfeed", role) for role in ("benchfeed", "root", "benchfeed-serve"))

        def create_roles():
            psql(server.url("postgres", administrator), (ROOT / "deploy" / "roles.sql").read_text())

        def check_readers():
            for command in READERS:
                benchfeed(*command, "--database", reader)
            pages = benchfeed.start("serve", "--listen", "0", "--database", reader)
            for path in ("/", "/boards/001_rms_norm", "/api/"):
                fetch(pages.address() + path, 200)
            pages.stop()

        create_roles()
        benchfeed("migrate", "--database", root)
        assert benchfeed.daemon("--database", service).stop().logs("cycle.done")[0]["new"] == 9
        check_readers()
        assert "permission denied" in benchfeed("note", "1001", "x", "--database", reader, code=3).stderr
        with pytest.raises(psycopg2.errors.InsufficientPrivilege):
            execute(reader, "DELETE FROM event")

        # The way that docs/how-to/service.md moves the quickstart's data over.
        benchfeed("backfill")
        benchfeed("note", "1001", "from the quickstart")
        psql(root, run(program("pg_dump"), "--clean", "--if-exists", "--no-owner", "--no-acl", "--schema", "benchfeed",
                       db.url))
        assert "from the quickstart" in benchfeed("show", "1001", "--database", reader).stdout
        assert benchfeed("backfill", "--database", service).cycle["unchanged"] == 9

        create_roles()
        assert execute(service, "SELECT DISTINCT relowner::regrole::text AS owner FROM pg_class "
                                "WHERE relnamespace = 'benchfeed'::regnamespace") == [{"owner": "benchfeed"}]
        assert execute(service, "SELECT rolname FROM pg_roles WHERE rolsuper") == [{"rolname": "postgres"}]
        assert execute(service, "SELECT extname FROM pg_extension") == [{"extname": "plpgsql"}]


def test_check_fails_where_the_schema_could_not_be_created(benchfeed, db):
    execute(db.url, "DROP EXTENSION plpgsql")
    assert "plpgsql" in benchfeed("check", code=3).stdout and "plpgsql" in benchfeed("migrate", code=3).stderr


def test_a_server_that_is_too_old_is_refused(benchfeed, db):
    """A server's version is what it announces when the session starts."""
    def answer(listener):
        with listener.accept()[0] as client:
            client.recv(4096)
            messages = (b"R", bytes(4)), (b"S", b"server_version\00013.9\0"), (b"Z", b"I")
            client.sendall(b"".join(kind + (len(body) + 4).to_bytes(4, "big") + body for kind, body in messages))
            client.recv(4096)

    with socket.create_server(("127.0.0.1", 0)) as listener, ThreadPoolExecutor() as pool:
        listener.settimeout(PATIENCE)
        pool.submit(answer, listener)
        url = f"host=127.0.0.1 port={listener.getsockname()[1]} sslmode=disable gssencmode=disable"
        assert "PostgreSQL 13, and benchfeed needs 14" in benchfeed("status", "--database", url, code=3).stderr
