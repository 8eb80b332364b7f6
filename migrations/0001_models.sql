-- Runs on both SQLite and PostgreSQL. Never edit a released migration: add another.

-- One row. Every write updates it first, which puts the writers of all replicas in one order.
CREATE TABLE state (
    id BIGINT PRIMARY KEY CHECK (id = 1),
    revision BIGINT NOT NULL,
    -- Random for each revision: a restored backup reuses revision numbers, but not these.
    stamp BIGINT NOT NULL,
    -- The id of a stored or a built-in model; null until one is activated.
    default_model TEXT
);

-- The latest revisions, from which a replica catches up.
CREATE TABLE history (
    revision BIGINT PRIMARY KEY,
    stamp BIGINT NOT NULL,
    deleted_model TEXT
);

CREATE TABLE models (
    -- The revision that added the model.
    sequence BIGINT NOT NULL UNIQUE,
    id TEXT NOT NULL PRIMARY KEY,
    name TEXT,
    created_at TEXT NOT NULL,
    format BIGINT NOT NULL,
    summary TEXT NOT NULL,
    predictor TEXT NOT NULL,
    checksum BIGINT NOT NULL
);

-- Apart from the models, so that loading those does not read these large rows.
CREATE TABLE reports (
    id TEXT NOT NULL PRIMARY KEY REFERENCES models (id) ON DELETE CASCADE,
    checksum BIGINT NOT NULL,
    report TEXT NOT NULL
);

INSERT INTO state (id, revision, stamp) VALUES (1, 0, 0);
INSERT INTO history (revision, stamp) VALUES (0, 0);
