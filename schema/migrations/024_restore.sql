-- Event ids after a restore. This database may itself have just been restored, so its `place` is unknown.

ALTER TABLE counter ADD place text;
