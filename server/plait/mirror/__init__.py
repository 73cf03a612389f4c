"""Keeps a project and a local folder the same. `mirror.py` has the loop."""
