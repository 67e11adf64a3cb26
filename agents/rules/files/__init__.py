"""The files that roles write: finding them in a reply, checking them, and preparing a page for its preview."""
