"""Bytes that are not documents: uploads and binary files."""
