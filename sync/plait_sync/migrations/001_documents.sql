-- The head of each document. Its row is the document's lock.
CREATE TABLE documents (
    id text COLLATE "C" PRIMARY KEY,
    epoch bigint NOT NULL,
    position bigint NOT NULL DEFAULT 0,
    tag bigint NOT NULL DEFAULT 0,
    fence bigint NOT NULL DEFAULT 0
) WITH (fillfactor = 70);

-- No foreign key: checking one would cost a query for every row of the hottest insert.
CREATE TABLE document_log (
    doc text COLLATE "C" NOT NULL,
    position bigint NOT NULL,
    update bytea NOT NULL,
    PRIMARY KEY (doc, position)
);

CREATE TABLE document_snapshots (
    doc text COLLATE "C" PRIMARY KEY REFERENCES documents ON DELETE CASCADE,
    position bigint NOT NULL,
    state bytea NOT NULL
);

-- Whose sockets have changed a document since these rows were last taken. A Yjs client id proves nothing: anyone can use any.
CREATE TABLE document_authors (
    doc text COLLATE "C" NOT NULL REFERENCES documents ON DELETE CASCADE,
    person text NOT NULL,
    PRIMARY KEY (doc, person)
);

-- Whose rights changed last. Versions commit in order, so a node can ask for those above the last it saw.
CREATE TABLE rights_changes (
    person text PRIMARY KEY,
    version bigint NOT NULL
);
CREATE INDEX ON rights_changes (version);
