-- What was heard in each piece of a recording. The transcript is whole once it has `pieces` rows.
CREATE TABLE transcribed_pieces (
    blob uuid NOT NULL REFERENCES blobs ON DELETE CASCADE,
    number integer NOT NULL,
    pieces integer NOT NULL,
    until double precision NOT NULL,
    passages bytea NOT NULL,
    PRIMARY KEY (blob, number)
);
