"""Running a site: checks at start, backups, metrics and logs."""
