-- Which chat holds a conversation that a person imported. The key is a digest of its source and its id there.
CREATE TABLE imported_chats (
    person uuid NOT NULL REFERENCES people,
    key bytea NOT NULL,
    chat uuid NOT NULL REFERENCES chats ON DELETE CASCADE,
    PRIMARY KEY (person, key)
);
CREATE INDEX ON imported_chats (chat);

-- Which project an archive became. The key is a digest of the archive's bytes.
CREATE TABLE imported_projects (
    person uuid NOT NULL REFERENCES people,
    key bytea NOT NULL,
    project uuid NOT NULL REFERENCES projects ON DELETE CASCADE,
    PRIMARY KEY (person, key)
);

-- How far each person's newest import has come.
CREATE TABLE imports (
    person uuid PRIMARY KEY REFERENCES people,
    id uuid NOT NULL,
    report text NOT NULL,
    touched timestamptz NOT NULL DEFAULT now()
);
