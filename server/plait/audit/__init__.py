"""Who did what, kept for project admins and administrators."""
