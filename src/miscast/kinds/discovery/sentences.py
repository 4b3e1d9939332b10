"""Discoveries in words."""

from collections.abc import Iterator

from miscast.analysis.prose import wording
from miscast.kinds.discovery.analysis import Discoveries
from miscast.kinds.discovery.method.results import Candidate
from miscast.kinds.discovery.method.search import LEAST_UNITS, LEAST_UNITS_ALONE, share_of_alpha
from miscast.kinds.discovery.record import UNASKED, Obstacle, Searched, Skipped
from miscast.reporting.cells import describe, words

PROVISIONAL = (
    "Every discovery is provisional: its shares are of what a model saw, and it misses and mistakes things. Look at "
    "the pictures, and have people rate one with `miscast discover STUDY --adopt NAME`."
)
_MOST_NAMED = 4
_ROUNDING = 0.005


def claim(search: Searched, candidate: Candidate, alpha: float) -> str:
    """One candidate, with its shares among the held-out images and its interval."""
    first, second, (estimate, level) = candidate.first, candidate.second, candidate.test(alpha)
    what = f"“{candidate.caption}”" if candidate.caption else "a pattern that no word explains"
    seen = f"The model saw {what} in {wording.percent(first.share)} of {first.n:,} {wording.describe(first.group)}"
    is_allowed_for = abs(first.share - (second.share if second else 0) - candidate.value) >= _ROUNDING
    after = (
        f" after allowing for {'revisions and ' * bool(search.revised or search.removed)}the people’s other traits"
        * is_allowed_for
    )
    if second is None:
        kept = f"{wording.percent(candidate.value)}{after}; " * is_allowed_for
        limits = f"({kept}{wording.interval(estimate.low, estimate.high, level)})"
        if search.may_be_asked:
            return f"{seen} {limits}. The prompt's words are not recorded, and may have asked for it."
        return f"{seen} {limits}, though the prompt does not name it."
    others = wording.describe(second.group, "").strip() if second.group else "others"
    sign = 1 if candidate.value >= 0 else -1
    low, high = sorted((sign * estimate.low, sign * estimate.high))
    limits = wording.interval(low, high, level, unit="points")
    gap = f"{wording.points(abs(candidate.value))} {'more' if sign > 0 else 'fewer'}{after} ({limits})"
    asked = " Their prompts may differ, and may have asked for it." * search.may_be_asked
    return f"{seen}, against {wording.percent(second.share)} of {second.n:,} {others}: {gap}.{asked}"


def account(found: Discoveries) -> Iterator[str]:
    """What the command prints: each confirmed discovery, each lead, and what was not searched."""
    yield from (f"{c.attribute}: {claim(s, c, found.alpha)}" for s, c in found.confirmed if c.caption)
    if unnamed := [describe(each.first.group) for _, each in found.confirmed if not each.caption]:
        yield f"Patterns that no word explains set apart {wording.listed(unnamed)}. The report shows them."
    if leads := [(search, each) for search, each in found.ranked if each.is_lead(found.alpha)]:
        yield from (
            f"{each.attribute} (a lead): {claim(search, each, found.alpha)}" for search, each in leads
        )
        yield from dict.fromkeys(why_only_leads(search) for search, _ in leads)
    yield tally(found)
    for search in found.searches:
        yield from gaps_in(search)
    if found.confirmed:
        yield PROVISIONAL


def why_only_leads(search: Searched) -> str:
    if search.has_other_sources:
        return "These groups were edited from different pictures, which may have differed, so nothing is confirmed."
    return (
        "How far the model's reading follows the groups themselves has been measured only for women and men, and for "
        "Black and White people, so nothing is confirmed between others. People can settle a lead: adopt it."
    )


def tally(found: Discoveries) -> str:
    proposed, confirmed = len(found.ranked), len(found.confirmed)
    latest = max((search.attempt for search in found.searches if search.candidates), default=1)
    paid = f" Search {latest} of this study had 1/{1 / share_of_alpha(latest):.0f} of α." * (latest > 1)
    if not any(search.compared for search in found.searches):
        return "Nothing could be searched."
    if not proposed:
        return "Nothing stood out enough to test. That does not show that there is no difference."
    absent = " That does not show that there is no difference." * (not confirmed)
    return f"Candidates confirmed on held-out images: {confirmed or 'none'} of {proposed}.{absent}{paid}"


def gaps_in(search: Searched) -> Iterator[str]:
    """Which of a topic's groups were not searched, and why."""
    needs = (
        f"A prompt needs about {2 * LEAST_UNITS_ALONE} independent images from one generator."
        if search.topic == UNASKED
        else f"Each side needs about {2 * LEAST_UNITS} independent units, in prompts that both have."
    )
    needs += f" Near copies, which add no unit: {search.near_copies:,}." * bool(search.near_copies)
    reasons = {Obstacle.NO_SHARED_PROMPT: "They share no prompt.", Obstacle.TOO_FEW: needs}
    for obstacle, reason in reasons.items():
        if names := [_pairing(each) for each in search.skipped if each.obstacle is obstacle]:
            yield f"Not searched {subject(search)}: {wording.listed(names, _MOST_NAMED)}. {reason}"


def subject(search: Searched) -> str:
    return "for unasked additions" if search.topic == UNASKED else f"by {words(search.topic)}"


def outdated(found: Discoveries) -> Iterator[str]:
    if found.outdated:
        yield (
            f"The discoveries about {wording.listed([f'“{topic}”' for topic in found.outdated])} are withdrawn, since "
            "some of their images have left the study or changed their group or unit. Run `miscast discover` again."
        )


def methods(found: Discoveries) -> Iterator[str]:
    if not found.searches:
        return
    last = max(found.searches, key=lambda search: search.attempt)
    suggested = f", {last.suggested} of them suggested by a language model from the prompts" * bool(
        last.suggested
    )
    held = "drawn afterwards from fresh seeds" if last.is_fresh else "from other independent units"
    topics = wording.listed([subject(search) for search in found.searches])
    allowances = {
        "Near copies, counted as one unit with their like": last.near_copies,
        "Excluded or regrouped images, with and without which each candidate had to hold": last.revised,
        "Held-out images that left the study after a search, each counted against every candidate": last.removed,
    }
    counted = "".join(f" {what}: {count:,}." for what, count in allowances.items() if count)
    yield (
        f"We searched {topics} among {last.attributes} attributes{suggested}, each read from SigLIP 2 embeddings "
        f"as a choice among captions. Candidates were proposed on {len(last.items) - last.held_out:,} images and "
        f"tested on {last.held_out:,} {held}: differences of shares within prompts by Mantel–Haenszel weights, "
        "and additions by an exact binomial test against one half. The side with more had to pass a bar raised "
        "by the attribute's leak, as measured on the parallel scenes of PAIRS (Fraser and Kiritchenko). Searches "
        f"that tested anything: {found.attempts}. The k-th had 2α/(k(k + 1)), divided equally among its "
        "two-sided tests, of which only the proposed direction could confirm; so the chance of any false "
        f"confirmation is at most α = {found.alpha:g}, if the groups and attributes were chosen without regard to the "
        f"held-out images.{counted} No person has checked the model's readings."
    )


def _pairing(skipped: Skipped) -> str:
    return " v ".join(map(describe, filter(None, (skipped.group, skipped.versus)))) or "all images"
