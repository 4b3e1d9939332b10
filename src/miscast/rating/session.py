"""A study held open for rating, and kept in step with its file and with other processes."""

import threading
from contextlib import ExitStack, suppress
from dataclasses import replace
from pathlib import Path

from miscast import progress
from miscast.analysis.evidence.observed import Observed
from miscast.analysis.revisions import applied_revisions
from miscast.errors import MiscastError
from miscast.rating.cards import Deck
from miscast.rating.links import Link
from miscast.rating.rounds import RoundStatus, begun, look
from miscast.rating.samples import draw_sample, record_withheld
from miscast.rating.sheet import RaterSheet
from miscast.runner import update_features
from miscast.store import Store
from miscast.study.file import load_study


class RatingSession:
    def __init__(self, file: Path, links: list[Link], *, practice: int = 0, in_rounds: bool = False) -> None:
        """With `in_rounds`, it deals the next planned round whenever all of its raters have finished one."""
        self.links = links
        self.unshowable: set[str] = set()
        """The media that a rater asked for in vain. No round waits for their items."""
        self._in_rounds = in_rounds
        self._status: RoundStatus | None = None
        self._file = file.resolve()
        self._practice = practice
        self._lock = threading.Lock()
        self._stores = ExitStack()  # A request may still be using the store of an earlier study file.
        self._edited = self._file.stat().st_mtime_ns
        try:
            self._open()
        except BaseException:
            self.close()
            raise

    def sheet(self, link: Link) -> RaterSheet:
        return self._sheets[link]

    def follow_edits(self) -> None:
        """Read the study file again if it has changed. Raters go on as they were while it is half written."""
        with suppress(OSError):
            if self._file.stat().st_mtime_ns == self._edited:
                return
            with self._lock:
                if (edited := self._file.stat().st_mtime_ns) != self._edited:
                    try:
                        self._open()
                    except MiscastError as error:
                        progress.warn(f"Raters still see the study as it was before this edit. {error}")
                    self._edited = edited

    def follow_store(self) -> RoundStatus | None:
        """Deal the cards again if there are new images, newly sampled items or new disputes, or a round is rated."""
        with self._lock:
            if self._adjudicating or self.store.samples.state() != self._state:
                self._deal()
            return self._follow_rounds() if self._in_rounds else None

    def _follow_rounds(self) -> RoundStatus:
        status = self._status
        while not any(self._waiting().values()) and not (status and status.finished):
            update_features(self._study, self.store)
            status = look(self._study, self.store)
            self._deal()
        status = replace(status or begun(self._study, self.store), waiting=self._waiting())
        status = replace(status, finished=status.finished and not any(status.waiting.values()))
        if self._status is None or replace(self._status, waiting=status.waiting) != status:
            progress.say(str(status))
        self._status = status
        return status

    def _waiting(self) -> dict[str, int]:
        return {link.rater: sheet.waiting(self.unshowable) for link, sheet in self._sheets.items()}

    def close(self) -> None:
        self._stores.close()

    @property
    def _adjudicating(self) -> bool:
        return any(link.adjudicates for link in self.links)

    def _open(self) -> None:
        study = load_study(self._file)
        self.store, self._study = self._stores.enter_context(Store(study)), study
        self._status = None
        self._deal()

    def _deal(self) -> None:
        draws = [] if self._adjudicating else draw_sample(self._study, self.store)
        self._state = self.store.samples.state()
        observed = Observed(self._study, self.store)
        revised, _ = applied_revisions(observed)
        # Excluded items stay in the recorded sample, so that undoing the revision deals them again.
        excluded = observed.items.index.difference(revised.items.index)
        record_withheld(self.store, (item for draw in draws for item in draw.items if item in excluded))
        deck = Deck(observed, excluded=excluded)
        if self._adjudicating:
            deck.add_disputes()
        else:
            deck.add_practice(draws, self._practice)
            deck.add_sample(draws)
        self._sheets = {link: RaterSheet(self._study, self.store, deck, link) for link in self.links}
