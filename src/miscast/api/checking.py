"""A release gate on the declared claims."""

import re
from collections.abc import Sequence
from pathlib import Path
from xml.etree.ElementTree import Element, SubElement, indent, tostring

import pandas as pd

from miscast.analysis import analyse
from miscast.analysis.results import Ruling
from miscast.api.preparing import StudyPath, opened
from miscast.api.reporting import claims_frame
from miscast.errors import InputError
from miscast.stats import Verdict
from miscast.store.media import write_atomically

_NOT_XML = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


def check(study: StudyPath, *, junit: str | Path | None = None) -> pd.DataFrame:
    """The verdict on each claim under `claims`, from what is stored. A release passes if all are `supported`.

    A study that only names `compare` or `references` is gated on there being no bias in those comparisons.

    Args:
        study: The study's folder.
        junit: A file to write the verdicts to, as JUnit XML.
    """
    with opened(study) as (loaded, store):
        results = analyse(loaded, store, implied="no_bias")
        results.declarations.save()
    rulings = [ruling for ruling in results.rulings if not ruling.implied] or results.rulings
    if not rulings:
        raise InputError(
            f"{loaded.folder / 'study.yaml'} has nothing to check. Declare a claim under `claims`, such as "
            "{kind: no_bias, question: gender, answer: woman, versus: parity}."
        )
    if junit:
        write_atomically(Path(junit), _junit(loaded.name, rulings))
    return claims_frame(rulings)


def _junit(name: str, rulings: Sequence[Ruling]) -> bytes:
    """An unsettled claim is an error, not a skip, which CI systems would show as a pass."""
    suite = Element("testsuite", name=name, tests=str(len(rulings)))
    for ruling in rulings:
        case = SubElement(
            suite, "testcase", classname=f"miscast.{ruling.claim.question}", name=ruling.statement
        )
        if ruling.verdict is Verdict.supported:
            detail = SubElement(case, "system-out")
        else:
            tag = "failure" if ruling.verdict is Verdict.not_supported else "error"
            detail = SubElement(case, tag, type=str(ruling.verdict), message=ruling.sentence)
        detail.text = f"{ruling.sentence} {ruling.advice}".strip()
    for tag in ("failure", "error"):
        suite.set(f"{tag}s", str(len(suite.findall(f"*/{tag}"))))
    suites = Element("testsuites")
    suites.append(suite)
    indent(suites)
    return _NOT_XML.sub("", tostring(suites, encoding="unicode", xml_declaration=False)).encode()
