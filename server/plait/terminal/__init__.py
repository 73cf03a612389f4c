"""The commands that reach a server from outside. They import none of its modules but shapes, so they start quickly."""
