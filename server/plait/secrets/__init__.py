"""Keys and passwords that tools use and that nobody reads back."""
