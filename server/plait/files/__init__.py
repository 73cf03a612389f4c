"""Text files: the canvas, and the documents that the agent reads and edits."""
