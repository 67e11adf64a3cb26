"""The village as a pure, seeded function of state and inputs. Nothing here imports Django."""
