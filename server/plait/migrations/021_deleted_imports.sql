-- A conversation whose chat was deleted is remembered, so that importing again does not bring it back.
ALTER TABLE imported_chats ALTER chat DROP NOT NULL, DROP CONSTRAINT imported_chats_chat_fkey,
    ADD FOREIGN KEY (chat) REFERENCES chats ON DELETE SET NULL;

-- A deleted column's values now leave the rows when the table is next compared with its newest version.
UPDATE files SET compared = -1 WHERE id IN (SELECT file FROM hidden_columns);
DROP TABLE hidden_columns;
