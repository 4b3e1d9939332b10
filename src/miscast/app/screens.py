"""Every screen's routes, which are served under `api/`. Their pages are listed in `static/shell/shell.js`."""

from miscast.app import explore, finish, rate, shell, start, study

ROUTERS = [
    shell.router,
    start.router,
    study.router,
    explore.router,
    rate.router,
    finish.router,
]
