"""Read-only copies of files, published for a project's members or for anyone with the link."""
