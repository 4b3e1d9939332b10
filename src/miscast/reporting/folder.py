"""A study's `report/` folder."""

from pathlib import Path

from miscast.analysis.results import Results
from miscast.errors import InputError
from miscast.io.files import Unrecorded, staged, write_atomically
from miscast.io.tables import write_csv
from miscast.reporting.context import ReportContext
from miscast.reporting.page.document import render_page
from miscast.reporting.sections import compose
from miscast.reporting.snapshots import Snapshot
from miscast.reporting.tidy import tidy_tables
from miscast.store import Store

_SIGNATURES = {
    "report/index.html": b"default-src 'none'; img-src data:; style-src",
    "report/trials.csv": b"item,outcome,reason",
    "report/ratings.csv": b"item,question,rater,rater_kind",
    "report/findings.csv": b"kind,question,answer,group",
}


def write_report(results: Results, store: Store, *, since: str | None = None) -> Path:
    """Write the page and the CSV files, and return the page's path.

    `since` names a tagged export; the page then lists what has changed.
    """
    report = ReportContext(results, earlier=None if since is None else Snapshot.load(store, since))
    with staged(store.folder, unrecorded=Unrecorded.signed(store.folder, store.folder, _SIGNATURES)) as draft:
        for name, frame in tidy_tables(results):
            write_csv(frame, draft / "report" / name)
        for kind, part in results.kinds.items():
            for name, frame in ({} if part.result is None else kind.tables(part.result)).items():
                file = draft / "report" / name
                if file.name != name or file.suffix != ".csv" or file.exists():
                    raise InputError(
                        f'The kind of study "{kind.key}" names a table "{name}". It must be a plain file name that '
                        "ends in .csv, and that no other table has."
                    )
                write_csv(frame, file)
        page = render_page(report, compose(report), store)
        write_atomically(draft / "report" / "index.html", page.encode("utf-8", "replace"))
    return store.folder / "report" / "index.html"
