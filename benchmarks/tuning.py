"""What `tune` gains on questions that it never saw, and what it costs a query. The store is only copied."""

import argparse
import random
import shutil
import statistics
import time
from collections import Counter
from pathlib import Path
from tempfile import TemporaryDirectory

import chunkwright

FEW, TIMED = 200, 200


def held_out(name, plain, tuned, training, unseen):
    tuned.reset_tuning()
    kept = tuned.tune(training).kept
    after, before = (chunkwright.evaluate(each, unseen, modes="hybrid") for each in (tuned, plain))
    gain = chunkwright.compare(after, before).main.differences["recall"]
    print(
        f"{name}: tuned on {len(training)} ({kept}), {len(unseen)} others go from "
        f"{before.main.scores['recall'].mean:.3f} by {gain.mean:+.3f} ({gain.low:+.3f} to {gain.high:+.3f})"
    )


def median_seconds(libraries, queries):
    times = [[] for _ in libraries]
    for number, query in enumerate(queries):
        for at in sorted(range(len(libraries)), reverse=number % 2):  # neither always finds the caches warm
            began = time.perf_counter()
            libraries[at].search(query)
            times[at].append(time.perf_counter() - began)
    return list(map(statistics.median, times))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("store", help="a SQLite file with vectors, untuned")
    parser.add_argument("questions")
    arguments = parser.parse_args()
    questions = chunkwright.read_questions(arguments.questions)
    random.Random(0).shuffle(questions)
    files = [{evidence.file for evidence in question.relevant} for question in questions]
    apart = {
        file for file, _ in Counter(file for named in files for file in sorted(named)).most_common()[1::2]
    }
    with (
        TemporaryDirectory() as folder,
        chunkwright.Library(shutil.copy(arguments.store, Path(folder, "plain.db"))) as plain,
        chunkwright.Library(shutil.copy(arguments.store, Path(folder, "tuned.db"))) as tuned,
    ):
        began = time.perf_counter()
        report = tuned.tune(questions)
        print(f"all {report.questions}, in {time.perf_counter() - began:.0f} s, from {report.untuned:.3f}:")
        for parts, (mean, low, high) in report.gains.items():
            print(f"  {report.untuned + mean:.3f} ({low:+.3f} to {high:+.3f}) {parts}")
        slower, usual = median_seconds([tuned, plain], [each.query for each in questions[:TIMED]])
        print(f"a query: {1000 * slower:.1f} ms against {1000 * usual:.1f}, {slower / usual:.2f} times")
        held_out("few", plain, tuned, questions[:FEW], questions[FEW:])
        about = list(zip(questions, files, strict=True))
        training = [question for question, named in about if not named & apart]
        held_out("untouched files", plain, tuned, training, [q for q, named in about if named <= apart])


if __name__ == "__main__":
    main()
