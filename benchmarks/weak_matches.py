"""How often a search says that nothing matched well: of questions with an answer in the store, and without.

The thresholds are fitted on every other question, and the rest are reported.
"""

import argparse
import random
import string

import numpy as np

import chunkwright
from chunkwright.evaluation.reading import read_questions

FALSE_ALARMS = 0.05  # of the answerable questions
NONSENSE = 60


def nonsense():
    draw = random.Random(0)
    han = [chr(code) for code in range(0x4E00, 0x9FA6)]
    for number in range(NONSENSE):
        letters = han if number % 4 < 2 else string.ascii_lowercase
        yield " ".join(
            "".join(draw.choices(letters, k=draw.randint(4, 8))) for _ in range(draw.randint(1, 3))
        )


def conditions(store, questions, wrong_stores):
    """Each is a name, a store, and its queries with the files to search."""
    with chunkwright.Library(store) as library:
        files = [document.file for document in library.documents()]
    unanswered = [
        (each.query, [file for file in files if not any(label.is_in(file) for label in each.relevant)])
        for each in questions
    ]
    yield "answerable", store, [(each.query, each.within) for each in questions]
    yield "answering files filtered out", store, unanswered
    for wrong in wrong_stores:
        yield f"asked of {wrong}", wrong, [(each.query, None) for each in questions]
    yield "nonsense", store, [(query, None) for query in nonsense()]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("store")
    parser.add_argument("questions")
    parser.add_argument("--wrong", nargs="*", default=[], metavar="STORE", help="stores without the answers")
    parser.add_argument("--modes", nargs="+", default=["hybrid", "keyword", "vector"])
    parser.add_argument("--every", type=int, default=1, metavar="N", help="ask only every Nth question")
    parser.add_argument("--fit", action="store_true", help="use the half that thresholds are fitted on")
    arguments = parser.parse_args()
    questions = read_questions(arguments.questions)[:: arguments.every]
    print(
        f"| Flagged | Queries | {' | '.join(arguments.modes)} |\n" + "|---" * (2 + len(arguments.modes)) + "|"
    )
    for name, store, asked in conditions(arguments.store, questions, arguments.wrong):
        half, cells = asked[not arguments.fit :: 2], []
        with chunkwright.Library(store) as library:
            for mode in arguments.modes:
                results = [library.search(query, mode=mode, files=files) for query, files in half]
                cells.append(f"{np.mean([hits.weak for hits in results]):.0%}")
                if arguments.fit and name == "answerable":
                    factor = np.quantile([hits.strength for hits in results], FALSE_ALARMS)
                    cells[-1] += f" (the threshold times {factor:.2f} gives {FALSE_ALARMS:.0%})"
        print(f"| {name} | {len(half)} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
