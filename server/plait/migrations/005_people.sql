ALTER TABLE people ADD disabled boolean NOT NULL DEFAULT false;
ALTER TABLE tokens ADD used timestamptz NOT NULL DEFAULT now();

-- Without a project, it invites to the site. A row goes when it is used or revoked.
CREATE TABLE invitations (
    id uuid PRIMARY KEY,
    digest bytea NOT NULL UNIQUE,
    maker uuid NOT NULL REFERENCES people,
    project uuid REFERENCES projects,
    role text CHECK (role IN ('viewer', 'editor', 'admin', 'owner')),
    note text NOT NULL,
    makes_account boolean NOT NULL,
    expires timestamptz NOT NULL,
    CHECK ((project IS NULL) = (role IS NULL))
);
CREATE INDEX ON invitations (maker);
CREATE INDEX ON invitations (project);

-- Accounts at an OpenID Connect provider.
CREATE TABLE identities (
    issuer text NOT NULL,
    subject text NOT NULL,
    person uuid NOT NULL REFERENCES people,
    PRIMARY KEY (issuer, subject),
    UNIQUE (person, issuer)
);

CREATE TABLE sign_in_settings (
    anyone_invites boolean NOT NULL DEFAULT false,
    label text,
    issuer text,
    client_id text,
    sealed_secret bytea
);
INSERT INTO sign_in_settings DEFAULT VALUES;

-- Wrong passwords. An empty name or source stands for all.
CREATE TABLE attempts (
    name text NOT NULL,
    source text NOT NULL,
    count integer NOT NULL,
    until timestamptz NOT NULL,
    PRIMARY KEY (name, source)
);
CREATE INDEX ON attempts (until);
