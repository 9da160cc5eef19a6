-- name: load_participants
SELECT p.id, p.name, n.name, n.first_at, n.last_at, n.top_ordinal, n.top_first_at, n.top_last_at, n.took_over,
       n.gave_way
FROM participant p
CROSS JOIN LATERAL (SELECT * FROM participant_name WHERE id = p.id AND source_id = $1 OFFSET 0) n
WHERE p.source_id = $1 AND p.id = ANY ($2)

-- name: save_participants
INSERT INTO participant AS p (source_id, cursor, id, name, former_names)
SELECT $1, $2, id, name, ARRAY(SELECT json_array_elements_text(former_names::json))
FROM unnest($3, $4, $5) n (id, name, former_names)
ON CONFLICT (source_id, id) DO UPDATE SET
  name = excluded.name, former_names = excluded.former_names,
  cursor = CASE WHEN p.name = excluded.name THEN p.cursor ELSE excluded.cursor END
WHERE (p.name, p.former_names) <> (excluded.name, excluded.former_names)

-- name: save_participant_names
INSERT INTO participant_name (source_id, name_hash, id, name, first_at, last_at, top_ordinal, top_first_at,
                              top_last_at, took_over, gave_way)
SELECT $1, sha256(convert_to(n.name, 'UTF8')), n.* FROM unnest($2, $3, $4, $5, $6, $7, $8, $9, $10) n (id, name)
ON CONFLICT (id, source_id, name_hash) DO UPDATE SET
  first_at = excluded.first_at, last_at = excluded.last_at, top_ordinal = excluded.top_ordinal,
  top_first_at = excluded.top_first_at, top_last_at = excluded.top_last_at, took_over = excluded.took_over,
  gave_way = excluded.gave_way
