"""Runs Python that nobody has vetted, over a copy of some of a project's folders."""
