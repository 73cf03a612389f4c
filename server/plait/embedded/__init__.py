"""Programs that Plait runs for itself, so that it needs nothing installed beside it."""
