-- A revoked board keeps its row, so that a command which arrives late cannot bring it back.
CREATE TABLE boards (
    id uuid PRIMARY KEY,
    project uuid NOT NULL REFERENCES projects,
    name text NOT NULL,
    -- Set while anyone with the link may read it.
    secret text UNIQUE,
    expires timestamptz,
    published timestamptz NOT NULL DEFAULT now(),
    revoked boolean NOT NULL DEFAULT false
);

-- A file as it was when published: a copy of its text, or its blob.
CREATE TABLE board_files (
    board uuid NOT NULL REFERENCES boards,
    id uuid PRIMARY KEY,
    file uuid NOT NULL,
    source text NOT NULL,
    -- Its path on the board. An image that is there only because a document shows it has none.
    path text,
    size bigint NOT NULL,
    text bytea,
    blob uuid REFERENCES blobs,
    -- The text as HTML, made when first asked for.
    drawn bytea
);
CREATE INDEX ON board_files (board);
CREATE INDEX ON board_files (blob) WHERE blob IS NOT NULL;
