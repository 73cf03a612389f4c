CREATE TABLE people (
    id uuid PRIMARY KEY,
    name text NOT NULL,
    folded_name text NOT NULL UNIQUE,
    password text,
    admin boolean NOT NULL,
    project uuid NOT NULL
);

CREATE TABLE tokens (
    id uuid PRIMARY KEY,
    digest bytea NOT NULL UNIQUE,
    person uuid NOT NULL REFERENCES people,
    kind text NOT NULL CHECK (kind IN ('session', 'api')),
    name text NOT NULL,
    created timestamptz NOT NULL DEFAULT now()
);
CREATE INDEX ON tokens (person);

CREATE TABLE commands (
    id uuid PRIMARY KEY,
    person uuid NOT NULL,
    digest bytea NOT NULL,
    at timestamptz NOT NULL DEFAULT now()
);

CREATE TABLE projects (
    id uuid PRIMARY KEY,
    private boolean NOT NULL,
    always_allowed text[] NOT NULL DEFAULT '{}'
);

CREATE TABLE members (
    person uuid NOT NULL REFERENCES people,
    project uuid NOT NULL REFERENCES projects,
    role text NOT NULL CHECK (role IN ('viewer', 'editor', 'admin', 'owner')),
    PRIMARY KEY (person, project)
);
CREATE INDEX ON members (project);

CREATE TABLE chats (
    id uuid PRIMARY KEY,
    project uuid NOT NULL REFERENCES projects,
    -- The one job that may run this chat's turn, and whether a worker has begun it.
    job bigint,
    claimed boolean NOT NULL DEFAULT false
);
CREATE INDEX ON chats (job) WHERE job IS NOT NULL;

-- Where each message is. What it says is in its page.
CREATE TABLE messages (
    id uuid PRIMARY KEY,
    chat uuid NOT NULL REFERENCES chats ON DELETE CASCADE,
    -- All zeros for a first message, so that one index lookup finds any children.
    parent uuid NOT NULL,
    number integer NOT NULL,
    page integer NOT NULL
);
CREATE INDEX ON messages (chat, parent);

-- Which characters of a draft became a message, so that two devices cannot both send them.
CREATE TABLE sent_drafts (
    chat uuid NOT NULL REFERENCES chats ON DELETE CASCADE,
    digest bytea NOT NULL,
    PRIMARY KEY (chat, digest)
);

-- Actions outside Plait that were begun and whose outcome is not known, yet or at all.
CREATE TABLE tool_intents (
    chat uuid NOT NULL REFERENCES chats ON DELETE CASCADE,
    message uuid NOT NULL,
    part integer NOT NULL,
    tool text NOT NULL,
    PRIMARY KEY (chat, message, part)
);

CREATE TABLE tool_results (
    id uuid PRIMARY KEY,
    chat uuid NOT NULL REFERENCES chats ON DELETE CASCADE,
    result bytea NOT NULL
);
CREATE INDEX ON tool_results (chat);

CREATE TABLE providers (
    id text PRIMARY KEY,
    name text NOT NULL,
    kind text NOT NULL,
    url text NOT NULL,
    sealed_key bytea,
    models text NOT NULL,
    created timestamptz NOT NULL DEFAULT now()
);

CREATE TABLE model_choices (choices text NOT NULL);
INSERT INTO model_choices VALUES ('{}');
