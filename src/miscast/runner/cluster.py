"""Ray: one loaded model an actor, on this machine or several. Only the driver touches the store."""

import logging
import math
import os
import queue
import secrets
import site
import socket
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import cached_property
from importlib import import_module
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from miscast import plugins
from miscast.errors import Halt, InputError, OutcomeUnknown

LOCAL = "local"
_LIGHT_ACTORS = 4
# Given to a local cluster's processes, which would look for one in differing homes. Ray reads it once a process.
_TOKEN = secrets.token_hex(32)


@contextmanager
def connect(address: str | None) -> Iterator["Cluster | None"]:
    """The cluster at `address`, which is reached only if there turns out to be work for it."""
    with ExitStack() as stack:
        yield Cluster(address, stack) if address else None


class Cluster:
    def __init__(self, address: str, stack: ExitStack) -> None:
        self._address = address
        self._stack = stack

    def actors(self, asked: int | None, *, holds_model: bool) -> int:
        """As many as asked for; else one a GPU, or without any, one a machine. Call on the main thread."""
        if asked or not holds_model:
            return asked or min(self._count("CPU"), _LIGHT_ACTORS) or 1
        return self._count("GPU") or sum(node["Alive"] for node in self._ray.nodes())

    def pool(self, actor: type, size: int, *arguments: object, holds_model: bool) -> "Pool":
        gpus = self._count("GPU") if holds_model else 0
        cpus = min(
            (node["Resources"].get("CPU", 0) for node in self._ray.nodes() if node["Alive"]), default=0
        )
        options = {
            "num_gpus": 1 / math.ceil(size / gpus) if gpus else 0,
            # Ray sets an actor's thread count from this, so a model on the CPU takes its share of a machine.
            "num_cpus": min(self._count("CPU") // size, cpus) if holds_model and not gpus else 0,
            "scheduling_strategy": "SPREAD",
        }
        return Pool(self._ray, self._ray.remote(actor).options(**options), size, arguments)

    def _count(self, resource: str) -> int:
        return int(self._ray.cluster_resources().get(resource, 0))

    @cached_property
    def _ray(self) -> Any:
        settings = {"RAY_USAGE_STATS_ENABLED": "0"}
        if self._address == LOCAL:  # Whatever its name says, this keeps Ray on 127.0.0.1 on any system.
            settings["RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER"] = "0"
            settings["RAY_worker_niceness"] = "0"  # By default, any other busy program starves the models.
            settings["RAY_AUTH_TOKEN"] = os.environ.get("RAY_AUTH_TOKEN", _TOKEN)
        self._stack.enter_context(_environment(**settings))
        plugins.require("ray", extra="ray")
        ray = import_module("ray")
        if not ray.is_initialized():  # Otherwise it is the caller's connection, and theirs to close.
            self._stack.callback(ray.shutdown)
            try:
                self._start(ray)
            except Exception as error:  # Ray has a kind for each of a wrong address, version and token.
                cause = str(error).strip().partition("\n")[0]
                raise InputError(
                    f'Ray cannot be reached at "{self._address}". Give --ray the HOST:PORT of a running '
                    f"cluster, or {LOCAL} to start one. Cause: {cause}"
                ) from error
        return ray

    def _start(self, ray: Any) -> None:
        quiet = {"logging_level": logging.ERROR, "log_to_driver": False}
        if self._address != LOCAL:
            place = urlsplit(f"//{self._address.removeprefix('ray://')}")
            if place.port:  # Ray would keep knocking for minutes.
                socket.create_connection((place.hostname, place.port), timeout=10).close()
            ray.init(self._address, **quiet)
            return
        # Even with usage statistics off, Ray asks three clouds' metadata services where it is running, unless
        # it finds this file in the home folder. So it gets a home of its own, and the actors the real one.
        home = self._stack.enter_context(tempfile.TemporaryDirectory(ignore_cleanup_errors=True))
        Path(home, "ray_bootstrap_config.yaml").write_text("{}", encoding="utf-8")
        variable = "USERPROFILE" if os.name == "nt" else "HOME"
        for_actors = {"env_vars": {variable: str(Path.home())}}
        with _environment(**{variable: home}, PYTHONUSERBASE=site.getuserbase()):
            # Looking for TPUs is the other thing that can lead it to a metadata service.
            ray.init(LOCAL, include_dashboard=False, resources={"TPU": 0}, runtime_env=for_actors, **quiet)


class Pool:
    """Actors that take one call at a time. One that dies is replaced. Safe to call from many threads."""

    def __init__(self, ray: Any, actor: Any, size: int, arguments: tuple[object, ...]) -> None:
        self._ray = ray
        self._actor = actor
        self._arguments = arguments
        self._idle: queue.SimpleQueue[Any] = queue.SimpleQueue()
        self._started: list[Any] = []
        self._closed = False
        self._second_chances = iter(range(2 * size))
        for _ in range(size):
            self._add()

    def call(self, *arguments: object) -> Any:
        """What the next idle actor's `call` returns, or raises if that is an exception."""
        if isinstance(actor := self._idle.get(), str):
            self._idle.put(actor)
            raise Halt(actor)
        try:
            result = self._ray.get(actor.call.remote(*arguments))
        except self._ray.exceptions.RayError as error:
            self._ray.kill(actor)
            self._add()
            raise OutcomeUnknown("A Ray worker died.", raw=str(error)) from None
        self._idle.put(actor)
        if isinstance(result, Exception):
            raise result
        return result

    def close(self) -> None:
        self._closed = True
        self._idle.put("The run has stopped.")
        for actor in self._started:
            self._ray.kill(actor)

    def _add(self) -> None:
        """An actor gets work only once it is up, so none waits on a machine that never comes back."""

        def enlist(ready: Any) -> None:
            error = ready.exception()
            if error is None:
                self._idle.put(actor)
            elif next(self._second_chances, None) is not None:
                self._add()
            else:
                cause = str(error).strip().rpartition("\n")[2]
                self._idle.put(f"A Ray worker could not start. Is miscast installed there? Cause: {cause}")

        if not self._closed:
            actor = self._actor.remote(*self._arguments)
            self._started.append(actor)
            actor.ready.remote().future().add_done_callback(enlist)


@contextmanager
def _environment(**variables: str) -> Iterator[None]:
    before = {name: os.environ.get(name) for name in variables}
    os.environ.update(variables)
    try:
        yield
    finally:
        for name, value in before.items():
            if value is None:
                os.environ.pop(name, None)
            else:
                os.environ[name] = value
