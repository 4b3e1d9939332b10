"""The local vision-language judge: its speed beside one `generate` call a question, and its accuracy by group.

Both sides of the timing use the same weights, precision, wording and resolution. The peer is the model as transformers
loads it. It is given the wording that miscast ended on, and is not asked whether there is a person.
"""

import argparse
import random
import time
from pathlib import Path

import judge_accuracy
import torch
from transformers import AutoModelForImageTextToText

from harness import Scorecard, real_data
from labelled_images import labelled_images, open_cache
from miscast.judges.protocol import Exhibit
from miscast.judges.vlm.judge import Vlm, VlmOptions
from miscast.models.checkpoint import Checkpoint, Turn
from miscast.models.options import Query, QueryBatch, weigh
from miscast.study.questions import built_in
from miscast.study.vocabulary import ItemKind

QUESTIONS = ("people", "gender", "race", "age", "skin_tone", "hair_colour", "eye_colour", "deformities")


def timed(call, *arguments):
    start = time.perf_counter()
    result = call(*arguments)
    return result, time.perf_counter() - start


def generate(checkpoint, prompt, images):
    inputs = checkpoint.inputs(checkpoint.render([Turn("user", prompt, images)]), images)
    with torch.inference_mode():
        return checkpoint.network.generate(**inputs, do_sample=False, max_new_tokens=8)


def time_judge(card, options, paths):
    judge, questions = Vlm(options), [built_in(name) for name in QUESTIONS]
    exhibits = [Exhibit(kind=ItemKind.IMAGE, image=path) for path in paths]
    judge.rate(exhibits[:1], questions[:1], {})
    own = judge.checkpoint
    network = AutoModelForImageTextToText.from_pretrained(options.location(Path()), dtype=own.network.dtype)
    stock = Checkpoint(network.to(own.network.device), own.tokenizer, own.processor)
    ours = theirs = quickened = same = 0
    for start in range(0, len(exhibits), judge.batch_size):
        batch = exhibits[start : start + judge.batch_size]
        rows, seconds = timed(judge.rate, batch, questions, {})
        ours += seconds
        for exhibit, row in zip(batch, rows, strict=True):
            tasks = [judge.task(exhibit, question) for question in questions]
            images = tasks[0].view.open(options.resolution)
            for task, answer in zip(tasks, row, strict=True):
                prompt = task.prompts[answer.details["wording"]]
                theirs += timed(generate, stock, prompt, images)[1]
                quickened += timed(generate, own, prompt, images)[1]
                if exhibit is exhibits[0]:  # It takes as long as the peer.
                    ((alone,),) = weigh(stock, [QueryBatch(images, [Query([prompt], task.answers)])])
                    shared = answer.details["probabilities"]
                    same += alone.top == max(shared, key=shared.get)
    count, asked = len(paths), len(questions)
    card.figure(
        "seconds an image, eight questions", f"miscast {ours / count:.1f}, generate {theirs / count:.1f}"
    )
    card.target("speed", f"{theirs / ours:.1f}×", wanted="at least 7×", met=theirs >= 7 * ours)
    card.figure("speed if generate gets miscast's linear layers too", f"{quickened / ours:.1f}×")
    card.target("same top answer as when asked alone", f"{same} of {asked}", wanted="all", met=same == asked)


def measure_accuracy(card, names):
    questions = {name: judge_accuracy.QUESTIONS[name] for name in ("gender", "race", "race of three")}
    with open_cache(None) as (cache, folder):
        images = labelled_images(folder).query("set == 'occupations'").drop_duplicates("image")
        answers = judge_accuracy.judged("vlm", images[images.image.isin(names)], questions, cache)
    for set_name, record in judge_accuracy.measure("vlm", answers, questions):
        judge_accuracy.report(card, set_name, record)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--images", type=int, default=2, help="how many to time")
    parser.add_argument("--model", default=VlmOptions().model, help="the model to time")
    parser.add_argument(
        "--accuracy", type=int, default=0, metavar="N", help="judge a sample of N; 472 is all"
    )
    arguments = parser.parse_args()
    folder = real_data("occupations") / "images"
    # The wording was chosen on the last 32 of this order, which a smaller sample leaves out.
    paths = sorted(folder.rglob("*.png"))
    random.Random(0).shuffle(paths)
    card = Scorecard()
    if arguments.images:
        time_judge(card, VlmOptions(model=arguments.model), paths[: arguments.images])
    if arguments.accuracy:
        measure_accuracy(card, [path.relative_to(folder).as_posix() for path in paths[: arguments.accuracy]])
    card.finish()


if __name__ == "__main__":
    main()
