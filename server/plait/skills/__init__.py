"""Skills and commands: instructions that are kept as files, and loaded when they are wanted."""
