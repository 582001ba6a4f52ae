"""For working on a scorer: what it gets wrong on the tuning seeds, or on the real recordings.

python -m benchmarks.accuracy.mistakes 'sailor-*' --seeds 0 6 [--no-video]
python -m benchmarks.accuracy.mistakes --real sailor
"""

import argparse
import fnmatch

from benchmarks.accuracy.checks import Data, checks_of
from benchmarks.accuracy.cohort import TUNING_SEEDS
from benchmarks.accuracy.trials import Trial
from kinescore_ml.tasks import Observation, get_task
from kinescore_ml.tasks.registry import task_names


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("subject", help="a pattern for tasks' names; with --real, a module in real/")
    parser.add_argument("--seeds", nargs=2, type=int, default=(0, 4), metavar=("FROM", "BELOW"))
    parser.add_argument("--no-video", action="store_true", help="score the true pose, with noise added")
    parser.add_argument("--real", action="store_true")
    options = parser.parse_args()
    if options.real:
        for check in checks_of(options.subject, Data()):
            print("ok   " if check.ok else "WRONG", *check[:-1], sep=" | ")
        return

    pairs = []
    for name in fnmatch.filter(task_names(), options.subject):
        for seed in TUNING_SEEDS[slice(*options.seeds)]:
            trial = Trial.of(get_task(name), seed, rendered=not options.no_video)
            _report(trial)
            pairs += trial.pairs
    wrong = [pair for pair in pairs if not pair.right]
    print(
        f"{len(pairs) - len(wrong)} of {len(pairs)} right; {sum(pair.flagged for pair in pairs)} flagged, "
        f"with {sum(pair.flagged for pair in wrong)} of the {len(wrong)} errors."
    )


def _report(trial: Trial) -> None:
    measures = [f"{name} {found} (true {true:.2f})" for name, (true, found) in trial.measures.items()]
    print(trial.task.name, trial.seed, trial.prediction.reason or "scored", *measures, sep=" | ", flush=True)
    for truth, segment, right, flagged in trial.pairs:
        found = segment.observation if segment else None
        if not right or (truth and found and truth.qualities != found.qualities):
            verdict = ("quality" if right else "WRONG") + (", flagged" if flagged else "")
            grounds = f"{segment.confidence} {segment.evidence}" if segment else ""
            print(f"    {verdict}: true {_words(truth)}; found {_words(found)} {grounds}")


def _words(at: Observation | None) -> str:
    return f"{at.observed} {sorted(at.qualities)} {at.start_s:.2f}-{at.end_s:.2f} s" if at else "nothing"


if __name__ == "__main__":
    main()
