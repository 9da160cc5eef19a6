-- Stored times are no longer moved, and clock_at counts polls alone.

DROP FUNCTION IF EXISTS mend_clock_skew, set_back;
DROP VIEW IF EXISTS clock_column;
UPDATE source SET clock_at = CASE WHEN first_poll_at IS NOT NULL THEN coalesce(last_success_at, clock_at) END;
