CREATE TABLE agents (
    id uuid PRIMARY KEY,
    project uuid NOT NULL REFERENCES projects,
    folded_name text NOT NULL,
    -- Its instructions. The file may be emptied from the trash, and the agent stays.
    file uuid NOT NULL,
    -- As the project's index shows it. Turns read it here, without the project's lock.
    record text NOT NULL,
    UNIQUE (project, folded_name)
);

-- A subagent or a background task is a chat with a parent.
ALTER TABLE chats
    ADD parent uuid REFERENCES chats ON DELETE CASCADE,
    -- Whether it has changed in a way that its parent has yet to take in.
    ADD news boolean NOT NULL DEFAULT false,
    ADD open_task boolean NOT NULL DEFAULT false;
CREATE INDEX ON chats (parent) WHERE parent IS NOT NULL;
CREATE INDEX ON chats (id) WHERE news;
