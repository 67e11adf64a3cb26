"""The durable engine: runs, their events and inputs, leases and the journal."""
