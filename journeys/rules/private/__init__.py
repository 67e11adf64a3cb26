"""Taking private values out of a message before anything else sees it, and what follows from that."""
