from journeys.rules.state import Conversation

__all__ = ["Conversation"]
