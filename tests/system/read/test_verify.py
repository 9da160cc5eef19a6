import pytest

ONE_RUN = "digest = (SELECT digest FROM run ORDER BY external_id LIMIT 1)"


def one_manifest(kind):
    return f"digest = (SELECT digest FROM manifest WHERE kind = '{kind}' LIMIT 1)"


@pytest.mark.parametrize("damage, finding", [
    (f"UPDATE manifest SET body = replace(body, 'passed', 'timeout') WHERE {ONE_RUN}", "was changed"),
    (f"UPDATE manifest SET body = '{{' WHERE {one_manifest('WorkloadSuite')}", "was changed"),
    (f"UPDATE manifest SET metadata = '{{}}' WHERE {ONE_RUN}", "metadata.name is missing"),
    (f"UPDATE manifest SET kind = 'WorkloadCase' WHERE {one_manifest('SoftwareProject')}", "column kind"),
    (f"DELETE FROM manifest WHERE {one_manifest('ImplementationRevision')}", "implementationDigest points to"),
    (f"DELETE FROM manifest WHERE {one_manifest('WorkloadCase')}", "one is missing"),
    (f"DELETE FROM manifest WHERE {ONE_RUN}", "manifest of submission/1001 is missing"),
    (f"DELETE FROM run WHERE {ONE_RUN}", "has no run"),
    (f"UPDATE run SET latency_ns = latency_ns + 1 WHERE {ONE_RUN}", "column latency_ns"),
    (f"UPDATE run SET score = 0.999 WHERE {ONE_RUN}", "column score"),
    (f"UPDATE run SET observed_at = now() WHERE {ONE_RUN}", "column observed_at"),
    (f"UPDATE run SET state = 'held' WHERE {ONE_RUN}", "state of submission/1001"),
    (f"UPDATE run SET comparison_key = digest WHERE {ONE_RUN}", "comparison_key"),
    ("UPDATE comparison_group SET stack = 'v9'", "column stack"),
])
def test_damage_is_found_and_named(benchfeed, db, damage, finding):
    benchfeed("backfill")
    db.rows("ALTER TABLE manifest DROP CONSTRAINT digest_matches_body;"
            f"SET session_replication_role = replica; {damage}")
    assert finding in benchfeed("verify", code=1).stdout


def test_a_sound_database_passes_and_refuses_a_changed_manifest(benchfeed, db):
    benchfeed("backfill")
    assert benchfeed("verify", "--json").json == {"ok": True, "manifests": db.count("manifests"), "runs": 9,
                                                  "problem_count": 0, "problems": []}
    with pytest.raises(Exception, match="digest_matches_body"):
        db.rows("UPDATE manifest SET body = body || ' '")
