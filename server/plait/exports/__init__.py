"""Markdown as DOCX, HTML or PDF. Parsing and drawing happen in a child process, which starts at `child`."""
