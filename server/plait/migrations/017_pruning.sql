-- Compressed states, from which a large file's versions and reads are stored as differences.
CREATE TABLE file_bases (
    id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    file uuid NOT NULL REFERENCES files ON DELETE CASCADE,
    at timestamptz NOT NULL DEFAULT now(),
    state bytea NOT NULL
);
ALTER TABLE file_bases ALTER state SET STORAGE EXTERNAL;
CREATE INDEX ON file_bases (file, id);
ALTER TABLE file_versions ADD base bigint REFERENCES file_bases DEFERRABLE INITIALLY DEFERRED;
ALTER TABLE file_reads ADD base bigint REFERENCES file_bases DEFERRABLE INITIALLY DEFERRED;
CREATE INDEX ON file_versions (base) WHERE base IS NOT NULL;
CREATE INDEX ON file_reads (base) WHERE base IS NOT NULL;

-- Deleted columns whose values a table's rows still hold, so that an undo finds them.
CREATE TABLE hidden_columns (
    file uuid REFERENCES files ON DELETE CASCADE,
    id text,
    since timestamptz NOT NULL DEFAULT now(),
    PRIMARY KEY (file, id)
);

-- The tasks that each schedule has started.
CREATE TABLE schedule_runs (
    task uuid PRIMARY KEY REFERENCES chats ON DELETE CASCADE,
    schedule uuid NOT NULL REFERENCES schedules ON DELETE CASCADE,
    number bigint GENERATED ALWAYS AS IDENTITY
);
CREATE INDEX ON schedule_runs (schedule, number);
