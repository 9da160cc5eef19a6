-- Webhooks that are gone.

ALTER TABLE target ADD gone_url_hash text;
