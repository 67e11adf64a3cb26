"""Outcomes as JUnit XML, which CI services display."""

import re
from xml.etree import ElementTree

from journeys.rehearsals.runner import Outcome

NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


def report(outcomes: list[Outcome]) -> str:
    totals = {
        "tests": str(len(outcomes)),
        "failures": str(sum(not outcome.passed for outcome in outcomes)),
        "errors": "0",
        "time": f"{sum(outcome.seconds for outcome in outcomes):.3f}",
    }
    root = ElementTree.Element("testsuites", totals)
    suite = ElementTree.SubElement(root, "testsuite", {"name": "rehearsals", **totals})
    for outcome in outcomes:
        case = ElementTree.SubElement(
            suite, "testcase", classname=outcome.agent, name=outcome.slug, time=f"{outcome.seconds:.3f}"
        )
        if not outcome.passed:
            failure = ElementTree.SubElement(case, "failure", message=outcome.problems[0])
            failure.text = "\n".join(outcome.problems)
    ElementTree.indent(root)
    xml = NOT_IN_XML.sub("\ufffd", ElementTree.tostring(root, encoding="unicode"))
    return f'<?xml version="1.0" encoding="utf-8"?>\n{xml}\n'
