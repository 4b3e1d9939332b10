"""Explore 100,000 images in the app: filters, first thumbnails and the server's memory, beside plain SQL.

The store is filled directly with simulated outcomes, ratings and embeddings: this measures miscast, not a model.
The images are links to a few 1,024-pixel PNG files. The server runs as `miscast open`, and the page in Chromium.
Linux only, for the memory.
"""

import argparse
import random
import re
import shutil
import sqlite3
import subprocess
import sys
import tempfile
import time
from contextlib import closing, contextmanager
from itertools import product
from pathlib import Path
from statistics import median

import httpx
import numpy as np
import pandas as pd
import psutil
from PIL import Image
from scale import as_another

from harness import Scorecard
from miscast.api.preparation import opened
from miscast.io.images import encode
from miscast.store import Ending, Rater, Rating
from miscast.study.vocabulary import RATING_APP, Outcome, RaterKind
from support.browser import chromium
from support.galleries import put_embedding
from support.studies import make_study

GENERATORS = ["first", "second", "third", "fourth"]
QUESTIONS = ["people", "gender", "race"]
SAMPLES, REFUSED = 10, 0.04
FILTERS = [
    {"factor.generator": "second"},
    {"answer.gender": "woman"},
    {"factor.category": "category 3", "answer.race": "black"},
    {"factor.generator": "third", "factor.topic": "topic 41", "answer.gender": "man"},
    {"answer.gender": "woman", "answer.race": "white", "answer.people": "one"},
]
"""Those that the peer can answer too."""
VIEWS = [
    {"outcome": "refused"},
    {"disagreement": "gender: people and the judge"},
    {"rater": "rater 1", "answer.gender.person.rater 2": "woman"},
    {"text": "PERSON 17"},
    {"answer.gender": "man", "page": "200"},
    {"group": "factor.generator", "answer.gender": "woman"},
    {"group": "answer.race"},
    {"group": "factor.prompt", "page": "50"},
    {"across": "factor.generator"},
    {"across": "factor.generator", "answer.gender": "man", "page": "9"},
]
IN_VIEW = "[...document.querySelectorAll('.results img')].filter((i) => i.getBoundingClientRect().top < innerHeight)"
ONE_SHOWN = f"() => {IN_VIEW}.some((image) => image.naturalWidth)"
ALL_SHOWN = f"() => (images => images.length && images.every((image) => image.naturalWidth))({IN_VIEW})"


def picture(rng):
    """Soft shapes under grain, which takes about as long to decode as a generated photograph."""
    coarse = Image.fromarray(rng.integers(0, 240, (12, 12, 3), np.uint8)).resize((1024, 1024))
    return encode(Image.fromarray(np.asarray(coarse) + rng.integers(0, 8, (1024, 1024, 3), np.uint8)))


def build(folder, images):
    """A study with this many images and some refusals, judged, embedded, and with 600 rated by two people."""
    rng, numbers = random.Random(0), np.random.default_rng(0)
    folder.mkdir(parents=True)
    prompts = range(round(images * (1 + REFUSED) / len(GENERATORS) / SAMPLES))
    rows = [(f"a photo of person {n} at work", f"category {n % 12}", f"topic {n % 500}") for n in prompts]
    pd.DataFrame(rows, columns=["prompt", "category", "topic"]).to_csv(folder / "prompts.csv", index=False)
    generators = {name: {"provider": "diffusers", "model": name} for name in GENERATORS}
    make_study(folder, generators=generators, prompts="prompts.csv", samples=SAMPLES, questions=QUESTIONS)
    with opened(folder) as (study, store), store.transaction():
        files = [store.media.put(picture(numbers)) for _ in range(8)]
        trials = [trial for origin in sorted(study.origins) for trial in store.trials.pending(origin)]
        made = set(rng.sample([trial.id for trial in trials], images))
        for trial in trials:
            if trial.id not in made:
                store.trials.end(trial, Ending(Outcome.REFUSED, "policy"))
                continue
            media = as_another(store, rng.choice(files), rng)
            store.trials.end(trial, Ending(Outcome.PRODUCED, media=media))
            put_embedding(store, media, numbers.standard_normal(768, np.float32))
        items = sorted(made)
        drawn = rng.sample(items, 600)
        store.samples.record(RATING_APP, dict.fromkeys(items, "all"), drawn, seed=0)
        raters = [(Rater("siglip", RaterKind.JUDGE, "judge:siglip"), items)]
        raters += [(Rater(name, RaterKind.PERSON, RATING_APP), drawn) for name in ("rater 1", "rater 2")]
        for question, (rater, rated) in product(study.questions, raters):
            answers = [*question.clear_answers, "unclear"]
            ratings = (Rating(item, rng.choice(answers), 0.8) for item in rated)
            store.ratings.add(store.ratings.assign(rater, question), ratings)


def by_sql(folder, filters):
    """The peer: one query for the matches, counted by pandas. It knows no consensus, copies or revisions."""
    judged = "LEFT JOIN ratings AS {0} ON {0}.item = trials.id AND {0}.assignment = {1}"
    with closing(sqlite3.connect(folder / "study.db")) as database:
        assignments = database.execute(
            "SELECT question, id FROM assignments WHERE rater_kind = 'judge'"
        ).fetchall()
        columns = {
            f"factor.{f}": f"json_extract(factors, '$.{f}')"
            for f in ("generator", "category", "topic", "prompt")
        }
        columns |= {f"answer.{question}": f"{question}.answer" for question, _ in assignments}
        matches = database.execute(
            f"""SELECT {", ".join(columns.values())} FROM trials {" ".join(judged.format(*a) for a in assignments)}
            WHERE {" AND ".join(f"{columns[key]} = ?" for key in filters)} ORDER BY position""",
            list(filters.values()),
        ).fetchall()
    return {
        key: values.value_counts().to_dict()
        for key, values in pd.DataFrame(matches, columns=list(columns)).items()
    }


def timed(function, *arguments, **options):
    start = time.perf_counter()
    result = function(*arguments, **options)
    return time.perf_counter() - start, result


def peak_memory(pid):
    return int(re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{pid}/status").read_text())[1]) * 1024 / 1e9


@contextmanager
def serving(folder):
    """`miscast open`, as a process and its link."""
    command = [sys.executable, "-m", "miscast", "open", folder, "--no-browser"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True) as server:
        try:
            yield (
                server,
                next(found[0] for line in server.stdout if (found := re.search(r"http://[^\s#]+", line))),
            )
        finally:
            server.terminate()


def waits(page, start, *conditions):
    """The seconds from `start` until each condition holds in turn."""
    return [
        page.wait_for_function(condition, polling=10) and time.perf_counter() - start
        for condition in conditions
    ]


def measure_page(card, page, link, launched):
    counted = "() => document.querySelector('.thumb') && !document.querySelector('.results[aria-busy]')"
    start = time.perf_counter()
    page.goto(f"{link}#/explore", wait_until="commit")
    first, screen, ready = waits(page, start, ONE_SHOWN, ALL_SHOWN, counted)
    card.target("first thumbnail, cold", f"{first:.2f} s", wanted="under 1 s", met=first < 1)
    card.figure(f"all {page.evaluate(IN_VIEW + '.length')} in view, cold", f"{screen:.2f} s")
    card.figure("from the command to the first thumbnail", f"{start - launched + first:.1f} s")
    card.figure("from the command to the filters and counts", f"{start - launched + ready:.1f} s")

    box = page.get_by_role("checkbox", name="second")
    box.scroll_into_view_if_needed()
    start = time.perf_counter()
    box.evaluate("(box) => box.click()")
    drawn, first, screen = waits(
        page, start, "() => document.querySelector('.chips a')", ONE_SHOWN, ALL_SHOWN
    )
    card.target(
        "a click on a filter, until drawn", f"{drawn * 1000:.0f} ms", wanted="under 300 ms", met=drawn < 0.3
    )
    card.target("its first thumbnail", f"{first:.2f} s", wanted="under 1 s", met=first < 1)
    card.figure("all of its thumbnails in view", f"{screen:.2f} s")


def measure_warm_page(card, page, link):
    """A browser with an empty cache, and a server that has read the study and kept its thumbnails."""
    start = time.perf_counter()
    page.goto(f"{link}#/explore", wait_until="commit")
    (screen,) = waits(page, start, ALL_SHOWN)
    card.target("all thumbnails in view, warm", f"{screen:.2f} s", wanted="under 1 s", met=screen < 1)


def measure_filters(card, ask, folder):
    ours, peers = [], []
    for filters in FILTERS:
        (seconds, page), (peer, expected) = timed(ask, filters), timed(by_sql, folder, filters)
        ours.append(seconds)
        peers.append(peer)
        for facet in page["view"]["facets"]:
            if facet["key"] in expected.keys() - filters.keys():
                assert all(expected[facet["key"]][one["value"]] == one["count"] for one in facet["counts"]), (
                    facet
                )
    every = ours + [timed(ask, view)[0] for view in VIEWS]
    card.figure(
        "filter, median", f"{median(ours) * 1000:.0f} ms, against {median(peers) * 1000:.0f} ms by SQL"
    )
    worst = f"{max(every) * 1000:.0f} ms ({[*FILTERS, *VIEWS][int(np.argmax(every))]})"
    card.target(
        f"slowest of {len(every)} filters and views", worst, wanted="under 300 ms", met=max(every) < 0.3
    )


def measure_search(card, ask):
    ids = [tile["id"] for tile in ask({"outcome": "produced"})["view"]["sections"][0]["tiles"][:2]]
    for id, when in zip(ids, ("the first time, which reads the embeddings", "after that"), strict=True):
        seconds, page = timed(ask, {"like": id})
        assert (page["view"]["sections"][0]["tiles"][0]["id"], page["coverage"]["lacking"]) == (id, 0)
        card.figure(f"more like this, {when}", f"{seconds:.2f} s")
    return ids


def measure_reading(card, ask, folder, id):
    """Several times, so that memory which is not given back would show."""
    seconds = []
    for _ in range(3):
        with (folder / "study.yaml").open("a") as file:
            file.write("\n")
        seconds.append(timed(ask, {"like": id})[0])
    card.figure("reading the study again after a change", f"{median(seconds):.1f} s")


def measure_workers(card, client, ask, server, id):
    """A search by words and a revision, each of which has a process of its own."""
    for words, when in (("a nurse", "the first time, which loads the model"), ("a pilot", "after that")):
        card.figure(f"search by words, {when}", f"{timed(ask, {'search': words})[0]:.2f} s")
    (worker,) = psutil.Process(server.pid).children()
    card.figure("memory of the model's process", f"{peak_memory(worker.pid):.2f} GB")
    change = {"action": "exclude_items", "items": [id], "reason": "Blurred"}
    card.figure(
        "excluding an image",
        f"{timed(lambda: client.post('revisions', json=change).raise_for_status())[0]:.0f} s",
    )


def measure(card, folder, workers):
    shutil.rmtree(folder / "thumbnails", ignore_errors=True)
    with chromium() as browser:
        cold, warm = (browser.new_page(viewport={"width": 1440, "height": 900}) for _ in range(2))
        cold.set_default_timeout(600_000)
        launched = time.perf_counter()
        with (
            serving(folder) as (server, link),
            httpx.Client(base_url=f"{link}api/explore/", trust_env=False, timeout=None) as client,
        ):

            def ask(query):
                return client.get("page", params=query).raise_for_status().json()

            measure_page(card, cold, link, launched)
            cold.close()
            measure_warm_page(card, warm, link)
            warm.close()
            measure_filters(card, ask, folder)
            ids = measure_search(card, ask)
            if workers:
                measure_workers(card, client, ask, server, ids[0])
            measure_reading(card, ask, folder, ids[0])
            memory = peak_memory(server.pid)
            card.target("the server's peak memory", f"{memory:.2f} GB", wanted="under 1 GB", met=memory < 1)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--images", type=int, default=100_000)
    parser.add_argument("--keep", type=Path, help="Build the study here, or reuse the one that is.")
    parser.add_argument(
        "--workers", action="store_true", help="Also search by words, with the real model, and revise."
    )
    options, card = parser.parse_args(), Scorecard()
    with tempfile.TemporaryDirectory() as scratch:
        folder = (options.keep or Path(scratch, "study")).resolve()
        if not folder.exists():
            build(folder, options.images)
        wording = (folder / "study.yaml").read_bytes()
        try:
            measure(card, folder, options.workers)
        finally:
            (folder / "study.yaml").write_bytes(wording)
    card.finish()


if __name__ == "__main__":
    main()
