-- The game tables of the latest upload, if any.
CREATE TABLE game_tables (
    id BIGINT PRIMARY KEY CHECK (id = 1),
    updated_at TEXT NOT NULL,
    files TEXT NOT NULL,
    checksum BIGINT NOT NULL
);
