"""Asking people to rate a study."""

import time
from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import Self

from miscast import plugins, progress
from miscast.analysis.evidence.observed import Observed
from miscast.api.preparation import StudyPath, opened
from miscast.errors import InputError
from miscast.rating.covers import parse_covers, stored_covers, write_corner_sheet
from miscast.rating.links import link_for
from miscast.rating.packets import write_packets
from miscast.rating.rounds import RoundStatus, leave_rounds, plan_rounds
from miscast.rating.samples import Draw, draw_sample, rateable
from miscast.rating.server import RatingServer
from miscast.rating.session import RatingSession
from miscast.runner import unembedded
from miscast.serving import LOOPBACK
from miscast.store.rating_notes import COVERS
from miscast.study.file import study_file
from miscast.study.vocabulary import ItemKind

_POLL, _LAST_WORD = 1, 4
"""Seconds between looks at the raters' progress, and for their pages to learn that there is no more."""


class Invitations:
    """What to send to each rater. Links work until `close`, or until the end of a `with` block.

    Attributes:
        links: Each rater's private URL; empty if packets were asked for, or if the rounds are over.
        packets: Each rater's offline file; empty unless they were asked for.
    """

    def __init__(self) -> None:
        self.links: dict[str, str] = {}
        self.packets: dict[str, Path] = {}
        self._server: RatingServer | None = None
        self._session: RatingSession | None = None
        self._rounds: RoundStatus | None = None
        self._open = ExitStack()

    @property
    def rounds(self) -> RoundStatus | None:
        """With `until_settled`, what is left now; otherwise None."""
        if self._rounds and self._session:
            self._rounds = self._session.follow_store()
        return self._rounds

    def wait(self) -> None:
        """Go on serving until Ctrl-C, or with `until_settled` until the last round that is needed has been rated."""
        while self._session and (status := self.rounds):
            time.sleep(_LAST_WORD if status.finished else _POLL)
            if status.finished:
                return
        if self._server:
            self._server.wait()

    def close(self) -> None:
        """Stop serving. Every answer is saved already."""
        self._session = None
        self._open.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _serve(self, session: RatingSession, host: str, port: int | None) -> None:
        self._server, self._session = RatingServer(session, host, port), session
        self._open.callback(session.close)
        self._open.callback(self._server.close)
        self.links = {link.rater: f"{self._server.address}/{link.token}/" for link in session.links}


def rate(
    study: StudyPath,
    raters: str | Sequence[str],
    *,
    sample: int | None = None,
    until_settled: bool = False,
    practice: int = 0,
    adjudicate: bool = False,
    packet: str | Path | None = None,
    cover: str | Sequence[str] = (),
    host: str = LOOPBACK,
    port: int | None = None,
) -> Invitations:
    """Start the blinded rating app in the background, or write its offline packets.

    Args:
        study: The study's folder.
        raters: One name or several. The same name always gets the same link and its own answers back.
        sample: Draw a random sample of this size, or enlarge the one there is. Without any, all are rated.
        until_settled: Deal items in rounds for the claims that are still open, and stop when none is. `sample` is
            then the most that may be dealt.
        practice: Begin with this many items whose answers do not count.
        adjudicate: Show the ties among people and the disagreements between judges, to be settled.
        packet: Write a file for each rater into this folder, and serve nothing.
        cover: Regions to hide in every image from now on, such as "bottom-right" or "0.7,0.9,1,1"; or "none".
        host: The address to listen on.
        port: By default, the one that these raters' links had, or else the first free one from 8765.
    """
    names = [raters] if isinstance(raters, str) else list(raters)
    _check_flags(names, sample is not None or until_settled or bool(practice), practice, adjudicate)
    covers = parse_covers([cover] if isinstance(cover, str) else cover)
    with opened(study, imports=False) as (loaded, store):
        observed = Observed(loaded, store)
        _check_study(observed)
        if cover:
            store.notes[COVERS] = covers
        _show_corners(observed)
        links = list(dict.fromkeys(link_for(store, name, adjudicates=adjudicate) for name in names))
        if until_settled:
            plan_rounds(loaded, store, sample)
        elif not adjudicate:
            _draw(observed, sample)
        if unembedded(loaded, store):
            progress.say(
                f"To learn a judge from these ratings, the images must be embedded: miscast run {loaded.folder}"
            )
    invitations = Invitations()
    with ExitStack() as stack:
        session = RatingSession(study_file(study), links, practice=practice, in_rounds=until_settled)
        stack.callback(session.close)
        status = invitations._rounds = session.follow_store() if until_settled else None
        if status and status.finished:
            return invitations
        for link in links:
            progress.say(f"{link.rater}: {session.sheet(link).progress()}")
        if packet is None:
            invitations._serve(session, host, port)
            stack.pop_all()
        else:
            invitations.packets = write_packets(
                map(session.sheet, links), session.store, Path(packet).expanduser()
            )
    if packet is None and host not in (LOOPBACK, "localhost", "::1"):
        progress.warn("Links travel unencrypted. Use them on a network that you trust, or send packets.")
    return invitations


def _check_flags(names: Sequence[str], samples: bool, practice: int, adjudicate: bool) -> None:
    if not names:
        raise InputError("Name at least one rater, as in --rater ann.")
    if practice < 0:
        raise InputError(f"A practice round cannot have {practice} items.")
    if adjudicate and samples:
        raise InputError(
            "Adjudication never changes the sample and has no practice. "
            "Leave out --sample, --until-settled and --practice."
        )


def _check_study(observed: Observed) -> None:
    study = observed.study
    if study.sealed:
        raise InputError(
            f"{study.folder} is an exported bundle, which is closed. Rate the study that it came from."
        )
    if study.traits.reads and not study.questions:
        raise InputError(f"{study.folder} audits {study.traits.reads}, so it has nothing to rate.")
    items = rateable(observed)
    if items.empty:
        raise InputError(
            f"{study.folder} has no image or text that its questions ask about. Start with: miscast run {study.folder}"
        )
    if (items["kind"] == ItemKind.CLIP).any():
        plugins.require("av", extra="video")


def _show_corners(observed: Observed) -> None:
    if observed.items["media"].notna().any():
        sheet = write_corner_sheet(observed)
        covered = len(stored_covers(observed.store))
        progress.warn(
            "A visible watermark or logo tells raters which generator made an image. Before you send anything, look at "
            f"{sheet or 'a few clips'}, and hide any with, say, --cover bottom-right. Regions covered now: {covered}."
        )


def _draw(observed: Observed, size: int | None) -> None:
    pending, store = int(observed.trials["outcome"].isna().sum()), observed.store
    with store.transaction():
        draws = draw_sample(observed.study, store, size)
        if size is not None and any(draw.added for draw in draws):
            leave_rounds(store)
    for draw in draws:
        progress.say(_describe(draw, size, pending))


def _describe(draw: Draw, asked: int | None, pending: int) -> str:
    size = len(draw.items)
    sentences = [
        f"The sample holds {size:,} of {draw.eligible:,} {draw.population}, {draw.added:,} of them new."
    ]
    if asked is None and size == draw.eligible:
        sentences.append("Pass --sample N to rate fewer.")
    if asked is not None and size > asked:
        sentences.append(
            f"That is more than {asked:,}, since it never shrinks and no item is left without a chance."
        )
    if pending:
        sentences.append(f"{pending:,} trials are pending; what they produce will be drawn at the same rate.")
    return " ".join(sentences)
