"""Turning words into vectors in a process apart, which holds the model only while somebody is searching."""

import multiprocessing
import signal
import threading
from contextlib import suppress
from multiprocessing.connection import Connection

import numpy as np

from miscast.errors import InputError, MiscastError

_IDLE_SECONDS = 300


class WordEncoder:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._connection: Connection | None = None

    def vector(self, words: str, model: str) -> np.ndarray:
        """Comparable with the model's vectors of images. The first call waits for the model to load."""
        with self._lock:
            for _ in range(2):  # The process ends when it is idle.
                with suppress(EOFError, OSError):
                    connection = self._connection = self._connection or _started()
                    connection.send((words, model))
                    if isinstance(reply := connection.recv(), str):
                        raise InputError(reply)
                    return np.asarray(reply)
                self.close()
        raise InputError(
            f'The model "{model}" stopped while it read the words. It may have run out of memory.'
        )

    def close(self) -> None:
        if connection := self._connection:
            self._connection = None
            connection.close()


def _started() -> Connection:
    context = multiprocessing.get_context("spawn")
    ours, theirs = context.Pipe()
    with theirs:
        context.Process(target=_serve, args=(theirs,), daemon=True).start()
    return ours


def _serve(connection: Connection) -> None:
    """Answers with a vector or an error's message, until the other end is closed or falls silent."""
    from miscast.judges.siglip.encoder import Encoder

    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the parent, which closes the connection.
    encoders: dict[str, Encoder] = {}
    with suppress(EOFError, OSError):
        while connection.poll(_IDLE_SECONDS):
            words, model = connection.recv()
            try:
                connection.send(
                    encoders.setdefault(model, Encoder(model, "cpu")).captions([words], {})[words]
                )
            except MiscastError as error:
                connection.send(str(error))
