-- What a blob gave when read in a format: its text, its image made fit for a model, or why it cannot be read.
CREATE TABLE readings (
    blob uuid NOT NULL REFERENCES blobs ON DELETE CASCADE,
    format text NOT NULL,
    reading bytea NOT NULL,
    PRIMARY KEY (blob, format)
);

-- The versions that a revert took back.
ALTER TABLE file_versions ADD undoes integer[];

-- Compressing a large state takes several times as long as all the rest of a write.
ALTER TABLE file_versions ALTER state SET STORAGE EXTERNAL;
ALTER TABLE file_reads ALTER state SET STORAGE EXTERNAL;
