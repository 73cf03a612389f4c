"""Reads documents as Markdown, and images for a model. `child` and its imports run in a process of their own."""
