from journeys.models.agents import Agent, Capability, Guideline, Term, Variable
from journeys.models.drafts import Field, Journey, State, Transition, Version
from journeys.models.sessions import Customer, Miss, Session, Visit

__all__ = [
    "Agent",
    "Capability",
    "Customer",
    "Field",
    "Guideline",
    "Journey",
    "Miss",
    "Session",
    "State",
    "Term",
    "Transition",
    "Variable",
    "Version",
    "Visit",
]
