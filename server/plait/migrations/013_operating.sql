-- What every node must share, so that one which was set up differently is told so. It has one row.
CREATE TABLE installation (
    only_row boolean PRIMARY KEY DEFAULT true CHECK (only_row),
    key_mark text,
    store_mark text,
    -- The data folder that has that key and store, for other processes on its machine.
    home text,
    -- Set from when a restore has loaded the rows until it has ended what they left under way.
    unsettled boolean NOT NULL DEFAULT false,
    backed_up timestamptz
);
INSERT INTO installation DEFAULT VALUES;

-- Blobs whose rows have gone and whose chunks have yet to.
CREATE TABLE discarded_blobs (
    id uuid PRIMARY KEY,
    due timestamptz NOT NULL DEFAULT now()
);

ALTER TABLE files ADD trashed_at timestamptz;
UPDATE files SET trashed_at = now() WHERE trashed;
CREATE INDEX ON files (trashed_at) WHERE trashed;

CREATE FUNCTION note_trashing() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    NEW.trashed_at = now();
    RETURN NEW;
END $$;

CREATE TRIGGER note_trashing BEFORE INSERT OR UPDATE OF trashed ON files
FOR EACH ROW WHEN (NEW.trashed) EXECUTE FUNCTION note_trashing();

ALTER TABLE file_versions DROP CONSTRAINT file_versions_file_fkey,
    ADD FOREIGN KEY (file) REFERENCES files ON DELETE CASCADE;
ALTER TABLE file_reads DROP CONSTRAINT file_reads_file_fkey,
    ADD FOREIGN KEY (file) REFERENCES files ON DELETE CASCADE;
