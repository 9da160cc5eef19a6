"""The files of schema/ describe every database, new or upgraded, and an upgrade keeps what operators added."""
import psycopg2
import pytest
from support.database import Database, execute
from support.program import ROOT

DUMPS = sorted(ROOT.glob("tests/fixtures/upgrade/*/dump.sql"))
each_release = pytest.mark.parametrize("dump", DUMPS, ids=lambda dump: dump.parent.name)

# A line for each thing in the schema. The order of columns counts, since `SELECT *` and INSERT depend on it.
DESCRIPTION = """
WITH relation AS (SELECT * FROM pg_class WHERE relnamespace = 'benchfeed'::regnamespace)
SELECT concat_ws(' ', relname, relkind, reloptions, obj_description(oid, 'pg_class'), pg_get_viewdef(oid),
                 pg_get_indexdef(oid)) FROM relation
UNION ALL
SELECT concat_ws(' ', relname, row_number() OVER (PARTITION BY relname ORDER BY attnum), attname,
                 format_type(atttypid, atttypmod), attcollation::regcollation, attnotnull, attidentity, attgenerated,
                 attstorage, pg_get_expr(adbin, adrelid), col_description(attrelid, attnum))
FROM relation r JOIN pg_attribute ON attrelid = r.oid LEFT JOIN pg_attrdef ON (adrelid, adnum) = (attrelid, attnum)
WHERE attnum > 0 AND NOT attisdropped AND relkind IN ('r', 'v')
UNION ALL
SELECT concat_ws(' ', relname, conname, pg_get_constraintdef(c.oid))
FROM relation r JOIN pg_constraint c ON conrelid = r.oid WHERE contype <> 'n'
UNION ALL
SELECT pg_get_triggerdef(t.oid) FROM relation r JOIN pg_trigger t ON tgrelid = r.oid WHERE NOT tgisinternal
UNION ALL
SELECT concat(pg_get_functiondef(oid), obj_description(oid, 'pg_proc'))
FROM pg_proc WHERE pronamespace = 'benchfeed'::regnamespace"""
RELATIONS = "SELECT relname FROM pg_class WHERE relnamespace = 'benchfeed'::regnamespace AND relkind IN ('r', 'v')"
VIEWS = RELATIONS + " AND relkind = 'v'"


def restore(db, dump):
    db.rows(dump.read_text(encoding="utf-8"))


def public_views(db):
    """Those with plural names."""
    return set(db.column(VIEWS + " AND relname ~ '[^s]s$'"))


def test_every_table_and_view_has_a_comment_and_private_views_say_so(db):
    assert len(db.column(RELATIONS)) > 40
    assert db.column(RELATIONS + " AND obj_description(oid, 'pg_class') IS NULL") == []
    assert set(db.column(VIEWS + " AND obj_description(oid, 'pg_class') NOT LIKE 'Private.%'")) == public_views(db)


@each_release
@pytest.mark.empty_database
def test_an_upgraded_database_has_the_schema_of_a_new_one(benchfeed, db, server, dump):
    restore(db, dump)
    benchfeed("migrate")
    with Database(server) as new:
        upgraded, wanted = set(db.column(DESCRIPTION)), set(new.column(DESCRIPTION))
    assert (sorted(upgraded - wanted), sorted(wanted - upgraded)) == ([], [])


@each_release
@pytest.mark.empty_database
def test_grants_and_an_operators_views_survive_and_readers_get_what_is_new(benchfeed, db, server, dump):
    restore(db, dump)
    granted = {"everything": db.column(RELATIONS), "views": db.column(VIEWS), "public": public_views(db),
               "runs": ["runs"]}
    for kind, relations in granted.items():
        role = f"{db.name}_{kind}"
        db.rows(f"CREATE ROLE {role} LOGIN; GRANT USAGE ON SCHEMA benchfeed TO {role};"
                f"GRANT SELECT ON {', '.join(relations)} TO {role}")
    for number, view in enumerate(sorted(granted["public"])):
        db.rows(f"CREATE VIEW public.own_{number} AS SELECT * FROM {view}")
    db.rows("CREATE VIEW benchfeed.own AS SELECT digest FROM runs")
    before = db.contents("own")

    benchfeed("migrate")

    def readable(kind):
        return set(db.column(RELATIONS + " AND has_table_privilege(%s, oid, 'SELECT')", f"{db.name}_{kind}"))
    assert before and db.contents("own") == before
    for number, view in enumerate(sorted(granted["public"])):
        assert db.count(f"public.own_{number}") == db.count(view)
    assert readable("everything") == set(db.column(RELATIONS)) - {"own"}
    assert public_views(db) <= readable("views") <= set(db.column(VIEWS)) - {"own"}
    assert readable("public") == public_views(db)
    assert readable("runs") == {"runs"}
    benchfeed("status", "--database", server.url(db.name, f"{db.name}_everything"))
    sql_user = server.url(db.name, f"{db.name}_public")
    for view in public_views(db):
        execute(sql_user, f"SET search_path = ''; SELECT * FROM benchfeed.{view}")
    with pytest.raises(psycopg2.errors.InsufficientPrivilege):
        execute(sql_user, "SELECT FROM reply")


@each_release
@pytest.mark.empty_database
def test_an_older_schema_is_refused_by_readers_and_migrated_by_a_writer(benchfeed, db, dump):
    restore(db, dump)
    version = db.value("SELECT max(version) FROM migration")
    assert "older schema" in benchfeed("status", code=3).stderr
    assert benchfeed("replay").logs("db.migrated")[0]["from"] == version
    benchfeed("status")


@pytest.mark.empty_database
def test_a_failed_upgrade_changes_nothing(benchfeed, db):
    restore(db, ROOT / "tests/fixtures/upgrade/366e2fb/dump.sql")
    db.rows("CREATE TABLE benchfeed.target (in_the_way integer)")
    before = sorted(db.column(DESCRIPTION))
    assert "023_from_2.sql" in benchfeed("migrate", code=3).stderr
    assert sorted(db.column(DESCRIPTION)) == before


@pytest.mark.parametrize("version", [1, 3, 22])
def test_a_version_between_releases_is_refused_with_what_to_do(benchfeed, db, version):
    db.rows("DELETE FROM migration WHERE version > %s", version)
    for command in ("migrate", "backfill", "status"):
        assert "`benchfeed migrate` with release 0.2.0" in benchfeed(command, code=3).stderr
    assert db.value("SELECT max(version) FROM migration") == version


def test_names_match_in_any_letter_case_without_icu(db):
    for name in ("rms norm", "Zoë Łukasz Øst", "Straße", "Σοφός", "Ёжик й", "Nguyễn Đức", "Արամ", "ნინო", "新名字"):
        for spelling in (name, name.lower(), name.upper()):
            assert db.value("SELECT folded(%s)", spelling) == name.upper()
    assert db.value("SELECT folded(%s)", " ｒｍｓ_Zoe\u0308-") == "RMS ZOË"
    assert [line for line in db.column(DESCRIPTION) if "-icu" in line] == []
