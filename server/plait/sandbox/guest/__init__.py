"""Programs that run inside the sandbox. They can import nothing of Plait."""
