"""Projects, their members and the indexes that list what is in them."""
