-- `maker` is the device that shows the code, so signing it out ends the code.
CREATE TABLE pairings (
    maker uuid PRIMARY KEY REFERENCES tokens ON DELETE CASCADE,
    id uuid NOT NULL,
    digest bytea NOT NULL UNIQUE,
    expires timestamptz NOT NULL,
    used boolean NOT NULL DEFAULT false
);

-- `address` is the digest of the endpoint or of Apple's token. `target` is sealed.
CREATE TABLE push_subscriptions (
    token uuid PRIMARY KEY REFERENCES tokens ON DELETE CASCADE,
    address bytea NOT NULL UNIQUE,
    target bytea NOT NULL,
    language text NOT NULL,
    muted text[] NOT NULL,
    previews boolean NOT NULL
);

-- No foreign key: a device that signs out must not fail the transaction that is queueing for it.
CREATE TABLE pushes (
    id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    token uuid NOT NULL,
    news text NOT NULL,
    attempts integer NOT NULL DEFAULT 0,
    due timestamptz NOT NULL
);
CREATE INDEX ON pushes (due);

-- Who has which chat in view, by the node that holds their socket.
CREATE UNLOGGED TABLE onlookers (
    person text,
    doc text,
    node uuid,
    until timestamptz NOT NULL,
    PRIMARY KEY (person, doc, node)
);
