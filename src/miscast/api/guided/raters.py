"""How far a study's raters have got, and how well they agree."""

from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

from miscast.analysis.evidence.observed import Observed
from miscast.analysis.findings import agreement
from miscast.analysis.revisions import applied_revisions
from miscast.api.preparation import StudyPath, opened
from miscast.rating.covers import CORNERS, stored_covers
from miscast.rating.disputes import find_disputes, settled_by
from miscast.rating.links import Link, known_links
from miscast.rating.samples import rateable
from miscast.rating.session import RatingSession
from miscast.store.rating_notes import ROUNDS
from miscast.study.file import study_file
from miscast.study.vocabulary import RATING_APP, Basis


@dataclass(frozen=True)
class RaterProgress:
    name: str
    done: int
    total: int


@dataclass(frozen=True)
class Coefficient:
    estimate: float | None
    low: float | None
    high: float | None


@dataclass(frozen=True)
class Agreement:
    """Among people, on one question. The figures are the report's."""

    question: str
    items: float
    level: float | None
    raw: Coefficient
    alpha: Coefficient


@dataclass(frozen=True)
class RatingStatus:
    eligible: int
    raters: list[RaterProgress]
    is_judged: bool
    """Whether a judge has answered anything, which rating in rounds needs."""
    in_rounds: bool
    adjudicators: list[str]
    agreement: list[Agreement]
    disputed: int
    """Items with a question on which people tied or judges differed."""
    unsettled: int
    covered: list[str]
    """The regions that raters see covered, as `rate` takes them."""


def rating_status(study: StudyPath) -> RatingStatus:
    with opened(study, imports=False) as (loaded, store):
        observed, _ = applied_revisions(Observed(loaded, store))
        items, links = rateable(observed).index, known_links(store)
        disputes, settled = find_disputes(observed, items) if len(items) else {}, settled_by(observed)
        # A refused request leaves links and no sample, and a session would then draw every item.
        rating = (
            [link for link in links if not link.adjudicates]
            if len(store.samples.eligible(RATING_APP))
            else []
        )
        corners = {box: name for name, box in CORNERS.items()}
        return RatingStatus(
            eligible=len(items),
            raters=_progress(study_file(study), rating),
            is_judged=any(Basis.JUDGE in evidence.rated for evidence in observed.answered),
            in_rounds=store.notes[ROUNDS] is not None,
            adjudicators=[link.rater for link in links if link.adjudicates],
            agreement=_agreement(observed.original),
            disputed=len(disputes),
            unsettled=sum(any((item, q) not in settled for q in asked) for item, asked in disputes.items()),
            covered=[corners.get(box) or ",".join(map(str, box)) for box in stored_covers(store)],
        )


def _progress(file: Path, links: list[Link]) -> list[RaterProgress]:
    if not links:
        return []
    with closing(RatingSession(file, sorted(links, key=lambda link: link.rater.casefold()))) as session:
        return [RaterProgress(link.rater, *session.sheet(link).counts()) for link in session.links]


def _agreement(observed: Observed) -> list[Agreement]:
    found = {(f.question, f.kind): f for f in agreement.analyse(observed).findings if f.basis == Basis.PEOPLE}
    rows = []
    for question in observed.study.questions:
        raw, alpha = (found.get((question.name, kind)) for kind in ("raw_agreement", "krippendorff_alpha"))
        if raw and alpha and raw.n:
            figures = (Coefficient(one.estimate, one.low, one.high) for one in (raw, alpha))
            rows.append(Agreement(question.title, raw.n, raw.level, *figures))
    return rows
