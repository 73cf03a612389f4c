-- The epochs of documents that were lost when the database was put back to an earlier moment.
CREATE TABLE rewinds (
    since bigint NOT NULL,
    until bigint NOT NULL
);
