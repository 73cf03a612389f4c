-- A blob's bytes are numbered chunks in the blob store. It is complete once it has received its size.
CREATE TABLE blobs (
    id uuid PRIMARY KEY,
    person uuid,
    size bigint NOT NULL,
    received bigint NOT NULL DEFAULT 0,
    created timestamptz NOT NULL DEFAULT now()
);

CREATE TABLE files (
    id uuid PRIMARY KEY,
    project uuid NOT NULL REFERENCES projects,
    path text NOT NULL,
    folded_path text COLLATE "C" NOT NULL,
    kind text NOT NULL CHECK (kind IN ('text', 'blob', 'folder')),
    trashed boolean NOT NULL DEFAULT false,
    trashed_with uuid,
    -- The log position at which its text was last compared with its newest version.
    compared bigint NOT NULL DEFAULT 0
);
CREATE UNIQUE INDEX ON files (project, folded_path) WHERE NOT trashed;
CREATE INDEX ON files (trashed_with) WHERE trashed_with IS NOT NULL;

-- A version is an encoded state or a blob.
CREATE TABLE file_versions (
    file uuid NOT NULL REFERENCES files,
    number integer NOT NULL,
    at timestamptz NOT NULL DEFAULT now(),
    cause text NOT NULL,
    authors text[] NOT NULL,
    size bigint NOT NULL,
    digest bytea,
    state bytea,
    blob uuid REFERENCES blobs,
    reason text,
    diverged boolean NOT NULL DEFAULT false,
    PRIMARY KEY (file, number)
);
CREATE INDEX ON file_versions (blob) WHERE blob IS NOT NULL;

-- States that were handed out, so that text edited elsewhere can be merged back from them.
CREATE TABLE file_reads (
    file uuid NOT NULL REFERENCES files,
    name text NOT NULL,
    state bytea NOT NULL,
    used timestamptz NOT NULL DEFAULT now(),
    PRIMARY KEY (file, name)
);
