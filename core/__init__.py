"""What every kind of agent needs. Nothing here knows about any of them."""
