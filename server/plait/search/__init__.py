"""What is searched, and who may see it."""
