-- A run is outdated once its solution has a newer result on the same shape.
ALTER TABLE benchfeed.run
  DROP CONSTRAINT run_state_check,
  ADD CONSTRAINT run_state_check CHECK (state IN ('live', 'held', 'retracted', 'superseded', 'outdated'));
