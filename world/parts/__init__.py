"""The slow work of a world, done beside its ticks: thinking, and talking to a chat agent."""
