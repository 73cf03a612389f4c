"""What models are used for and what they cost, and the limits on that."""
