"""Tables: typed columns that people and the agent edit cell by cell."""
