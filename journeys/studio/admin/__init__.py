from journeys.studio.admin import agents, guidelines, journeys

__all__ = ["agents", "guidelines", "journeys"]
