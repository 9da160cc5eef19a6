def test_stores_every_row_and_a_second_pass_adds_nothing(benchfeed, db, site):
    first = benchfeed("backfill")
    assert (first.cycle["new"], first.cycle["requests"]) == (9, len(site.requests))
    assert set(db.column("SELECT external_id FROM runs")) == {f"submission/{row['id']}" for row in site.all_rows()}
    before = db.snapshot(), db.count("manifests"), db.count("events"), db.count("standings")
    second = benchfeed("backfill")
    assert (second.cycle["new"], second.cycle["unchanged"]) == (0, 9)
    assert (db.snapshot(), db.count("manifests"), db.count("events"), db.count("standings")) == before
