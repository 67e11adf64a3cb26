"""Teams: roles that observe, think and act on an idea by passing messages."""
