"""A very large agent, for showing that prompts do not grow with it."""

import itertools

THINGS = (
    "order parcel invoice account password booking subscription voucher warranty address card loan ticket "
    "appointment licence contract policy device membership delivery"
).split()
VERBS = "change cancel renew check replace transfer upgrade pause dispute print".split()
MOODS = ["is upset about", "is curious about", "is in a hurry to", "is unsure how to", "has failed to"]


def crowd(agent):
    """An agent's document with 200 more journeys and 1,000 guidelines."""
    jobs = list(itertools.product(VERBS, THINGS))
    journeys = [
        {
            "slug": f"{verb}-{thing}",
            "when": [f"the customer wants to {verb} their {thing}"],
            "examples": [f"{verb} my {thing}", f"How do I {verb} a {thing}?"],
            "fields": {"reference": {"description": f"the {thing}'s reference"}},
            "states": {"start": {"ask": "reference"}},
        }
        for verb, thing in jobs
    ]
    guidelines = [
        {
            "condition": f"the customer {mood} {verb} a {thing}",
            "action": f"Point to the help page on {thing}s",
        }
        for mood in MOODS
        for verb, thing in jobs
    ]
    return {**agent, "slug": "crowd", "journeys": agent["journeys"] + journeys, "guidelines": guidelines}
