"""The sync engine: durable Yjs documents over WebSockets. The protocol is in sync/SPEC.md."""
