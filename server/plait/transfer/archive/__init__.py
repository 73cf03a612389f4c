"""A project as a ZIP, and back."""
