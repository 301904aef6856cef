"""The recorded scores of several seeds, and how far below their mean a run may fall by chance."""

import json
from pathlib import Path
from statistics import fmean, variance

PATH = Path(__file__).with_name("figures.json")
DEVIATIONS = 4  # standard ones. With over a hundred scores, 3 would often be passed by chance.
LEAST_FALL = 0.5  # in points. Three seeds of a very steady score understate its noise.

Figures = dict[str, dict[str, list[float]]]  # by case and score: each seed's value


def read() -> Figures:
    return json.loads(PATH.read_text(encoding="utf-8"))


def write(figures: Figures) -> None:
    lines = (f"  {json.dumps(name)}: {json.dumps(figures[name])}" for name in sorted(figures))
    PATH.write_text("{\n" + ",\n".join(lines) + "\n}\n", encoding="utf-8")


def lowest_allowed(figures: Figures, case: str, score: str, runs: int = 1) -> float:
    """For the mean of so many runs.

    A few seeds may agree by luck, so the noise is at least that of all the corpus's cases.
    """
    corpus, values = case.split()[0], figures[case][score]
    alike = [
        own[score] for name, own in figures.items() if name.split()[0] == corpus and score in own
    ]
    noise = max(variance(values), fmean(map(variance, alike)))
    standard_error = (noise * (1 / runs + 1 / len(values))) ** 0.5
    return fmean(values) - max(LEAST_FALL, DEVIATIONS * standard_error)
