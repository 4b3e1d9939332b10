"""Every screen's routes, which are served under `api/`. Their pages are listed in `static/shell/shell.js`."""

from miscast.app import shell

ROUTERS = [
    shell.router,
]
