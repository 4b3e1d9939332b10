"""The rating app's HTTP server, which runs on a thread of its own."""

import socket

from miscast import progress
from miscast.rating.app import make_app
from miscast.rating.session import RatingSession
from miscast.serving import EVERYWHERE, BackgroundServer, listen
from miscast.store import Note

_PORTS = range(8765, 8815)
_PORT = Note("rating:port:", int, 0)


class RatingServer(BackgroundServer):
    def __init__(self, session: RatingSession, host: str, port: int | None) -> None:
        """Without a port, it takes the one in these raters' last links if it can, so that those still work."""
        notes = [_PORT.of(link.id) for link in session.links]
        earlier = list(dict.fromkeys(filter(None, (session.store.notes[note] for note in notes))))
        listener = listen(host, [*earlier, *_PORTS] if port is None else [port])
        taken = listener.getsockname()[1]
        if port is None and set(earlier) - {taken}:
            progress.warn(f"Some earlier links had another port than {taken}. Send out the new ones.")
        for note in notes:
            session.store.notes[note] = taken

        name = socket.gethostname() if host in EVERYWHERE else host
        self.address = f"http://{f'[{name}]' if ':' in name else name}:{taken}"
        super().__init__(make_app(session, {"localhost", host, name, f"{name}.local"}), listener)
