-- A checksum of each two words that stand side by side, by which a phrase is found among any number of passages.
ALTER TABLE passages ADD pairs integer[] NOT NULL DEFAULT '{}';
CREATE INDEX ON passages USING gin (pairs) WHERE kind <> 'meaning';

-- The indexer reads every document again, and replaces the passages that have no pairs. Embeddings stay.
UPDATE passages SET digest = '' WHERE kind <> 'meaning';
UPDATE search_sources SET mark = '';
