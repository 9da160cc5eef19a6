"""The roles of deploy/roles.sql, none of which is a superuser."""
import psycopg2
import pytest
from private_postgres import Postgres, program
from support.database import execute
from support.operating import run
from support.pages import fetch
from support.program import ROOT

pytestmark = pytest.mark.empty_database
READERS = [("status",), ("events",), ("rejects",), ("boards",), ("board", "rms_norm"), ("runs", "rms_norm"),
           ("show", "1001"), ("compare", "1001"), ("export",), ("export", "standings"), ("verify",)]


def psql(url, script):
    run(program("psql"), "-X", "-v", "ON_ERROR_STOP=1", url, input=script)


def test_the_service_root_and_the_pages_have_what_they_need_and_no_more(benchfeed, db):
    with Postgres({"fsync": "off"}) as server:
        service, root, reader = (server.url("benchfeed", role) for role in ("benchfeed", "root", "benchfeed-serve"))

        def create_roles():
            psql(server.url("postgres"), (ROOT / "deploy" / "roles.sql").read_text())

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
