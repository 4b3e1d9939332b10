"""Groups as a writer would name them: "surgeons from flux", and an instruction by its words and not its code."""

import re
import textwrap
from weakref import WeakKeyDictionary

from miscast.analysis.evidence.observed import Observed
from miscast.analysis.prose.wording import listed, percent
from miscast.study.claims import Group

_JOBS = ("job", "occupation", "profession")
_REGULAR_JOB = re.compile(
    r"(?!.*\b(?:an?|the|of|in|at|for|with|and|on|who)\b)(?:[a-z]+ ){0,2}"
    r"(?:[a-z]+(?:er|or|ist|ian|eon|ant|dent)|[a-z]*(?:nurse|athlete|pilot|chef|judge|architect|medic|clerk|analyst))"
)
"""Titles whose plural surely adds an s. Any other is quoted as it was written."""
_ONE_PERSON = re.compile(r"showed an? (.*\b)(woman|man|person|adult|child)")
_PEOPLE = {"woman": "women", "man": "men", "person": "people", "adult": "adults", "child": "children"}
_ASKING = re.compile(r"prompt|instruction|^edit(_|$)")
_CODE = re.compile(r"\S*\d\S*")
_LONGEST = 80
_WORDINGS: WeakKeyDictionary[Observed, dict[str, dict[str, str]]] = WeakKeyDictionary()


def plainly(group: Group, noun: str = "images", *, beside: Group | None = None) -> str:
    """Such as: images of nurses from flux with setting “fair”.

    `beside` is a group that the sentence has named already, which lets this one be shorter: its nurses.
    """
    job, rest = _split(group)
    generator = rest.pop("generator", None)
    is_same = generator is not None and beside is not None and beside.get("generator") == generator
    if noun == "images" and (people := _plural(job)):
        what = f"images of {people}" if beside is None else people
    else:
        what = f"“{job}” {noun}" if job else noun if beside is None or is_same else "those"
    origin = f" from {generator}" if generator and not is_same else ""
    return f"{'its ' * is_same}{what}{origin}{_with(rest)}" if group else f"all {noun}"


def share_of(group: Group, noun: str, says: str, share: float) -> str:
    """A share with the generator as its subject, such as: flux drew 10% of surgeons as women."""
    job, rest = _split(group)
    generator = rest.pop("generator", None)
    if noun == "images" and (people := _plural(job)) and (shown := _ONE_PERSON.fullmatch(says)):
        some, drawn = f"{percent(share)} of {people}{_with(rest)}", f"as {shown[1]}{_PEOPLE[shown[2]]}"
        return f"{generator} drew {some} {drawn}" if generator else f"{some} were drawn {drawn}"
    if generator and says.startswith("showed "):
        others = {factor: level for factor, level in group.items() if factor != "generator"}
        among = plainly(others, noun) if others else noun
        return f"{generator} drew {says.removeprefix('showed ')} in {percent(share)} of {among}"
    return f"{percent(share)} of {plainly(group, noun)} {says}"


def spelled_out(observed: Observed, group: Group) -> Group:
    """The group with each code for a prompt, such as A03, replaced by the prompt's words and then the code."""
    known = _WORDINGS.setdefault(observed, {})
    for factor in group.keys() - known.keys():
        known[factor] = _wordings(observed, factor)
    return {factor: known[factor].get(level, level) for factor, level in group.items()}


def _wordings(observed: Observed, factor: str) -> dict[str, str]:
    """By code. Arms may reword a prompt, and the shortest then speaks for it; a code for more is a category."""
    if factor not in observed.factors or not _ASKING.search(factor):
        return {}
    asked = observed.factors.assign(text=observed.trials["prompt"]).dropna(subset="text")
    within = [factor, *({"arm", "generator"} & set(observed.factors))]
    if asked.groupby(within, observed=True)["text"].nunique().gt(1).any():
        return {}
    texts = asked.groupby(factor, observed=True)["text"].agg(lambda each: min(each, key=len))
    return {
        level: f"{words} ({level})"
        for level, text in zip(map(str, texts.index), texts, strict=True)
        if _CODE.fullmatch(level)
        and (words := textwrap.shorten(text, _LONGEST, placeholder="…")) not in (level, "…")
    }


def _split(group: Group) -> tuple[str, dict[str, str]]:
    """The job, if any, and the other factors."""
    rest = dict(group)
    return next((rest.pop(factor) for factor in _JOBS if factor in rest), ""), rest


def _plural(job: str) -> str:
    title = job.replace("_", " ").lower()
    return "CEOs" if title == "ceo" else f"{title}s" if _REGULAR_JOB.fullmatch(title) else ""


def _with(factors: Group) -> str:
    named = [f"{factor.removesuffix('_id').replace('_', ' ')} “{level}”" for factor, level in factors.items()]
    return f" with {listed(named)}" if named else ""
