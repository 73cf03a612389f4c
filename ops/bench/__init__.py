"""Benchmarks of a real server with its default settings. Like tests, they use the scripted model."""
