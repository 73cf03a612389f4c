ALTER TABLE files DROP CONSTRAINT files_kind_check,
    ADD CONSTRAINT files_kind_check CHECK (kind IN ('text', 'blob', 'folder', 'table'));
