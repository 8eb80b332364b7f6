-- The id of the model that was the default before `default_model`; null if it is unknown.
ALTER TABLE state ADD COLUMN previous_model TEXT;
