-- name: locate_run
-- $1 is a run's digest.
SELECT source_id, external_id, now() FROM run WHERE digest = $1

-- name: add_note
INSERT INTO note (run, author, text) VALUES ($1, $2, $3)
