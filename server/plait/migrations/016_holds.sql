-- For a job that is not in the queue: when its turn counts as lost, unless its holder puts that off.
ALTER TABLE chats ADD held_until timestamptz;
