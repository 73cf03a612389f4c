"""The models that this site can use, and their keys."""
