-- No release before had sources of one's own.

ALTER TABLE source ADD is_own boolean NOT NULL DEFAULT false;
