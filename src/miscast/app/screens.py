"""Every screen's routes, which are served under `api/`. Their pages are listed in `static/shell/shell.js`."""

from miscast.app import finish, rate, shell, start, study

ROUTERS = [
    shell.router,
    start.router,
    study.router,
    rate.router,
    finish.router,
]
