ALTER TABLE people
    -- After a restore that could not tell who had lost access since, until an administrator lets them in.
    ADD waiting boolean NOT NULL DEFAULT false,
    -- From when the OpenID Connect provider stops vouching for them until they sign in through it.
    ADD lapsed boolean NOT NULL DEFAULT false;

ALTER TABLE identities
    -- When the provider last confirmed the account. Null once it has refused to.
    ADD vouched timestamptz DEFAULT now(),
    ADD asked timestamptz DEFAULT now(),
    ADD sealed_refresh bytea;

-- A device that was signed out drops its copies. One whose session a restore lost keeps them, to send back.
CREATE TABLE ended_sessions (digest bytea PRIMARY KEY);

ALTER TABLE projects ADD deleted timestamptz;

-- Who was in a deleted project, for as long as it can be restored.
CREATE TABLE former_members (
    person uuid NOT NULL REFERENCES people,
    project uuid NOT NULL REFERENCES projects,
    role text NOT NULL,
    PRIMARY KEY (person, project)
);
CREATE INDEX ON former_members (project);
