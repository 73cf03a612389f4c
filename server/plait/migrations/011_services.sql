-- An MCP server, a saved connection or the search provider. With no project it is the whole site's.
CREATE TABLE services (
    id uuid PRIMARY KEY,
    project uuid REFERENCES projects ON DELETE CASCADE,
    name text NOT NULL,
    sealed_key bytea,
    settings text NOT NULL,
    tools text NOT NULL
);
CREATE INDEX ON services (project);

-- One row. Every change here or to a service gets a new stamp, so a worker can keep what it has read.
CREATE TABLE outside_settings (
    stamp uuid NOT NULL DEFAULT gen_random_uuid(),
    read_pages boolean NOT NULL DEFAULT true
);
INSERT INTO outside_settings DEFAULT VALUES;

-- Hashes of the addresses that pages, search results and connections gave to a chat.
CREATE TABLE given_links (
    chat uuid REFERENCES chats ON DELETE CASCADE,
    link uuid,
    PRIMARY KEY (chat, link)
);
