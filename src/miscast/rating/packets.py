"""The app as one offline file, and the answers that come back from it."""

import json
import re
from base64 import b64encode
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel, ValidationError

from miscast import limits, progress
from miscast.analysis.evidence.observed import Observed
from miscast.errors import InputError
from miscast.io.files import Unrecorded, head, staged
from miscast.io.images import Box, UnreadableImage
from miscast.rating.cards import Deck
from miscast.rating.covers import stored_covers
from miscast.rating.links import Link, known_links
from miscast.rating.media import blind
from miscast.rating.page import page
from miscast.rating.sheet import Objection, RaterAnswer, RaterSheet, rounds
from miscast.store import Store
from miscast.study.file import Study

_MARK = b'"miscast_answers"'
_PACKET_MARK = b'<meta name="generator" content="miscast">'
_PACKET_BYTES = 500 * 2**20  # Browsers fail to open much more.
_MAIL_BYTES = 20 * 2**20


class _AnswersFile(BaseModel):
    miscast_answers: Literal[1]
    id: str
    rater: str
    answers: list[RaterAnswer]


def write_packets(sheets: Iterable[RaterSheet], store: Store, folder: Path) -> dict[str, Path]:
    """Write a packet for each sheet that has cards, and return their paths by rater."""
    paths = {}
    with staged(
        folder, unrecorded=Unrecorded.signed(store.folder, folder, {"*.html": _PACKET_MARK})
    ) as draft:
        for sheet in (sheet for sheet in sheets if sheet.cards):
            name = _file_name(sheet.link)
            with (draft / name).open("wb") as file:
                size = sum(file.write(piece.encode()) for piece in page(_contents(sheet, store)))
            if size > _MAIL_BYTES:
                progress.say(f"{name} has {size // 2**20} MB, which is too much for most email.")
            paths[sheet.link.rater] = folder / name
    return paths


def _file_name(link: Link) -> str:
    """Safe on every system, and different for names that differ only in what is unsafe."""
    safe = re.sub(r"[^\w-]+", "-", link.rater)[:40]
    suffix = "" if safe == link.rater else f"-{link.id[:6]}"
    return f"{'adjudicate' if link.adjudicates else 'rate'}-{safe}{suffix}.html"


def _contents(sheet: RaterSheet, store: Store) -> Iterator[tuple[str, Any]]:
    yield "sheet", sheet.describe()
    files = {
        f"{part}/{sheet.link.handle(card.item)}": name
        for card in sheet.cards
        for part, name in (("media", card.media), ("source", card.source))
        if name
    }
    packed, covers = 0, stored_covers(store)
    with progress.track(f"Packing for {sheet.link.rater}", len(files)) as advance:
        for done, (address, name) in enumerate(files.items(), 1):
            if url := _data_url(store.media.path(name), covers):
                packed += len(url)
                yield address, url
            else:
                sheet.pass_over(name)
            advance(1)
            # The first few files tell the size of the whole, so nobody waits minutes to be refused.
            if packed * len(files) / max(done, min(len(files), 20)) > _PACKET_BYTES:
                raise InputError(
                    f"A packet of {len(sheet.cards):,} items would pass the limit of {_PACKET_BYTES // 2**20} MB. "
                    "Draw fewer with --sample, or send links."
                )


def _data_url(path: Path, covers: Sequence[Box]) -> str | None:
    try:
        data, type = blind(path, covers)
    except UnreadableImage as error:
        progress.warn(f"{path} is left out of the packet. {error}")
        return None
    return f"data:{type};base64,{b64encode(data).decode()}"


def is_packet_file(path: Path) -> bool:
    """Whether this is a packet's answers, under whatever name, or the packet itself, sent back by mistake."""
    return any(mark in _head(path) for mark in (_MARK, _PACKET_MARK))


def import_answers(study: Study, store: Store, paths: Iterable[Path]) -> None:
    """Keep every answer that can be kept, then raise if any could not.

    It is safe to repeat, and a file that was saved earlier never undoes a later one.
    """
    problems = []
    for path in paths:
        try:
            _import(study, store, path)
        except InputError as error:
            problems.append(str(error))
    if problems:
        raise InputError("\n".join(problems))


def _import(study: Study, store: Store, path: Path) -> None:
    file = _read(path)
    link = next((link for link in known_links(store) if link.id == file.id), None)
    if link is None:
        raise InputError(
            f"{path.name} holds answers for another study: {study.folder} made no such packet for "
            f'"{file.rater}". Import it into the study that the packet came from.'
        )
    deck = Deck(Observed(study, store))
    for round in rounds(link):
        deck.add_everything(round)
    objections = dict(RaterSheet(study, store, deck, link).save(file.answers))
    kept = [answer for answer in file.answers if answer.answer is not None and answer not in objections]
    refused = [(answer, why) for answer, why in objections.items() if why is not Objection.SUPERSEDED]
    later = f" Later ones stand in place of {n:,} more." if (n := len(objections) - len(refused)) else ""
    progress.say(f"{path.name}: imported {len(kept):,} answers by {link.rater}.{later}")
    if refused:
        counts = Counter((objection, answer.question) for answer, objection in refused)
        reasons = " ".join(_REASONS[why].format(n=n, question=name) for (why, name), n in counts.items())
        raise InputError(f"{path.name}: {reasons}")


_REASONS = {
    Objection.REWORDED: '{n:,} answers to "{question}" were refused, because they answer a wording that the study '
    "no longer has. Restore the wording and import the file again, or send a new packet.",
    Objection.NOT_ASKED: '{n:,} answers to "{question}" were refused, because the study no longer has their '
    "items. Restore those and import the file again.",
    Objection.NOT_AN_ANSWER: '{n:,} answers to "{question}" were refused, because it does not allow them. '
    "Ask the rater to save the file again.",
}


def _head(path: Path) -> bytes:
    return head(path).replace(b"\0", b"")  # An editor may have saved it as UTF-16.


def _read(path: Path) -> _AnswersFile:
    if _MARK not in _head(path):
        raise InputError(
            f"{path.name} is the packet itself, which holds no answers. Ask the rater to open it, press "
            '"Save answers", and send the file that this downloads.'
        )
    limits.enforce(path.stat().st_size, limits.DOCUMENT_BYTES, what=path.name, unit="bytes")
    try:
        return _AnswersFile.model_validate(json.loads(path.read_bytes()))
    except (ValidationError, ValueError, RecursionError):
        raise InputError(
            f"{path.name} is damaged or incomplete, or comes from a newer miscast. Ask the rater to save it again."
        ) from None
