-- Everything here is derived from documents and blobs, and only the indexer writes it.

CREATE TABLE search_state (
    -- Tells this site's indexes from those of others in the same Meilisearch.
    site text NOT NULL DEFAULT left(gen_random_uuid()::text, 8),
    -- Where the built-in Meilisearch listens, while it runs.
    host text,
    url text,
    sealed_key bytea,
    problem text NOT NULL DEFAULT '',
    behind boolean NOT NULL DEFAULT false,
    meaning_problem text NOT NULL DEFAULT '',
    -- The index that `plait reindex` last asked for.
    rebuild text
);
INSERT INTO search_state DEFAULT VALUES;

-- How far each document has been read: its cursor, and whatever else its passages depend on.
CREATE TABLE search_sources (
    source text COLLATE "C" PRIMARY KEY,
    mark text NOT NULL
);

-- No foreign keys: deleting a chat must not wait for search. Hits are checked against what exists.
CREATE TABLE passages (
    id bigserial PRIMARY KEY,
    source text COLLATE "C" NOT NULL,
    digest bytea NOT NULL,
    project uuid NOT NULL,
    kind text NOT NULL,
    thing uuid NOT NULL,
    text text NOT NULL,
    at float8 NOT NULL,
    author text NOT NULL,
    line integer NOT NULL,
    page integer NOT NULL,
    embedded boolean NOT NULL DEFAULT false
);
CREATE INDEX ON passages (source, thing);
CREATE INDEX ON passages (thing) WHERE kind = 'meaning';
CREATE INDEX ON passages (id) WHERE kind = 'meaning' AND NOT embedded;

CREATE TABLE passage_removals (
    id bigint PRIMARY KEY DEFAULT nextval('passages_id_seq'),
    passage bigint NOT NULL
);

-- The Meilisearch index in use, and one being built, each with the last passage or removal that it has.
CREATE TABLE search_indexes (
    name text PRIMARY KEY,
    ready boolean NOT NULL DEFAULT false,
    through bigint NOT NULL DEFAULT 0,
    stamp text NOT NULL DEFAULT '',
    next_stamp text NOT NULL DEFAULT ''
);
