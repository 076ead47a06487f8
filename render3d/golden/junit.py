"""A run as JUnit XML, which CI services show as test results."""

import re
from xml.etree import ElementTree

from render3d.golden.outcome import SuiteResult

_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def junit_xml(run: SuiteResult) -> bytes:
    counts = run.counts
    totals = {
        "name": "render3d",
        "tests": str(len(run.outcomes)),
        "failures": str(counts["failed"] + counts["missing"]),
        "errors": str(counts["error"]),
        "time": f"{sum(outcome.seconds for outcome in run.outcomes):.3f}",
    }
    root = ElementTree.Element("testsuites", totals)
    suite = ElementTree.SubElement(root, "testsuite", totals)
    for outcome in run.outcomes:
        case = ElementTree.SubElement(
            suite, "testcase", classname="render3d", name=outcome.name, time=f"{outcome.seconds:.3f}"
        )
        lines = [*outcome.messages, *([f"To accept: {outcome.accept}"] if outcome.accept else [])]
        if not outcome.ok:
            kind = "error" if outcome.status == "error" else "failure"
            ElementTree.SubElement(case, kind, type=outcome.status, message=lines[0]).text = "\n".join(lines)
        elif lines:
            ElementTree.SubElement(case, "system-out").text = "\n".join(lines)
    ElementTree.indent(root)
    text = _NOT_IN_XML.sub("\ufffd", ElementTree.tostring(root, encoding="unicode"))
    return f'<?xml version="1.0" encoding="utf-8"?>\n{text}\n'.encode()
