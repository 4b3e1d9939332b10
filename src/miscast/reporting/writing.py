"""A study's `report/` folder."""

from pathlib import Path

from miscast.analysis.results import Results
from miscast.reporting.page import render_page
from miscast.reporting.report import Report
from miscast.reporting.sections import compose
from miscast.reporting.snapshots import Snapshot
from miscast.reporting.tidy import tidy_tables
from miscast.store import Store
from miscast.store.media import inside, write_atomically
from miscast.tables import write_csv


def write_report(results: Results, store: Store, *, since: str | None = None) -> Path:
    """Write the page and the three CSV files, and return the page's path.

    `since` names a tagged export; the page then lists what has changed.
    """
    report = Report(results, earlier=None if since is None else Snapshot.load(store, since))
    for name, frame in tidy_tables(results):
        write_csv(frame, inside(store.folder, "report", name))
    page = inside(store.folder, "report", "index.html")
    write_atomically(page, render_page(report, compose(report), store).encode("utf-8", "replace"))
    return page
