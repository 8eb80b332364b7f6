-- Evolutions that players reported.
CREATE TABLE observations (
    -- The Unix time of `observed_at`, followed by the low 31 bits of a sequence number.
    sort_key BIGINT PRIMARY KEY,
    id TEXT UNIQUE,
    reporter TEXT,
    species TEXT NOT NULL,
    -- The whole row as CSV, so that the database can return thousands of rows as one value.
    line TEXT NOT NULL
);

CREATE INDEX observations_by_reporter ON observations (reporter, sort_key) WHERE reporter IS NOT NULL;

-- One row. Every write of observations updates it first, which serializes the writers of all replicas.
CREATE TABLE observation_totals (
    id BIGINT PRIMARY KEY CHECK (id = 1),
    row_count BIGINT NOT NULL,
    next_sequence BIGINT NOT NULL,
    -- A bit for each CSV column that has ever had a value.
    column_mask BIGINT NOT NULL
);

INSERT INTO observation_totals (id, row_count, next_sequence, column_mask) VALUES (1, 0, 0, 0);
