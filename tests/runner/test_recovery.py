import _thread
import asyncio
import errno
import shutil
import signal
from collections import Counter
from pathlib import Path
from types import SimpleNamespace

import pytest

from miscast.errors import StoreError
from miscast.runner import generate, loop
from support.scripted import draw, picture, planned


def outcomes(store):
    return Counter(store.trials.frame()["outcome"].fillna("pending"))


def one_at_a_time(**options):
    return {"g": {"provider": "scripted", "concurrency": 1, **options}}


async def interrupt_and_hang(request):
    _thread.interrupt_main()
    await asyncio.Event().wait()


@pytest.fixture(autouse=True)
def interruptible():
    """A job started in the background ignores Ctrl-C, and a test would wait for it for ever."""
    earlier = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield
    signal.signal(signal.SIGINT, earlier)


def test_ctrl_c_keeps_a_paid_reply_that_is_on_its_way(tmp_path, script, monkeypatch):
    asked, request_stop = [], loop.Stop.request
    monkeypatch.setattr(loop.Stop, "request", lambda stop: asked.append(request_stop(stop)))

    async def interrupt_then_draw(request):
        _thread.interrupt_main()
        while not asked:
            await asyncio.sleep(0.01)
        return draw(request)

    script.play(interrupt_then_draw)
    with planned(tmp_path, generators=one_at_a_time(), samples=3) as (study, store):
        with pytest.raises(KeyboardInterrupt):
            generate(study, store)
        assert (outcomes(store), script.closed) == ({"produced": 1, "pending": 2}, 1)


@pytest.mark.parametrize(
    ("paid", "expected"), [(True, {"produced": 2, "failed": 1}), (False, {"produced": 3})]
)
def test_an_interrupted_request_is_sent_again_only_if_it_was_free(
    tmp_path, script, monkeypatch, paid, expected
):
    monkeypatch.setattr(loop, "GRACE_SECONDS", 0)
    script.play(interrupt_and_hang, draw)
    with planned(tmp_path, generators=one_at_a_time(paid=paid), samples=3) as (study, store):
        with pytest.raises(KeyboardInterrupt):
            generate(study, store)
        generate(study, store)
        assert outcomes(store) == expected
        assert list(store.trials.frame()["reason"].dropna()) == ["unknown"] * paid
        generate(study, store, retry_failed=True)
        assert (outcomes(store), len(script.requests)) == ({"produced": 3}, 4)


def test_replies_that_meet_a_full_disk_are_kept_elsewhere_and_not_bought_again(tmp_path, script, monkeypatch):
    write = Path.write_bytes

    def full(path, data):
        if path.is_relative_to(tmp_path):
            raise OSError(errno.ENOSPC, "No space left on device")
        return write(path, data)

    with planned(tmp_path, samples=10) as (study, store):
        with monkeypatch.context() as disk:
            disk.setattr(Path, "write_bytes", full)
            with pytest.raises(StoreError, match="No space left"):
                generate(study, store)
        assert 0 < len(script.requests) <= 4
        generate(study, store)
        assert len(script.requests) == 10
        for trial in store.trials.frame().itertuples():
            assert store.media.path(trial.media).read_bytes() == picture(trial.seed)


def test_nothing_is_bought_when_the_disk_is_nearly_full(tmp_path, script, monkeypatch):
    monkeypatch.setattr(shutil, "disk_usage", lambda path: SimpleNamespace(free=100_000))
    with planned(tmp_path) as (study, store), pytest.raises(StoreError, match="Free some space"):
        generate(study, store)
    assert not script.requests
