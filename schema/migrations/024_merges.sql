ALTER TABLE board ADD unreported_since timestamptz;
