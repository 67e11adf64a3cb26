from journeys.studio.admin import agents, journeys, knowledge

__all__ = ["agents", "journeys", "knowledge"]
