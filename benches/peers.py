"""The peers that pipeline.rs is timed against. Each task prints its best time in seconds."""

import sys
import timeit
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

WINDOW = 50
BASELINE = 150
BLOCK = ["participant", "session", "block"]


def best_seconds(work: Callable[[], object]) -> float:
    """Five runs and two seconds at least, or two runs of anything slow."""
    times = [timeit.timeit(work, number=1)]
    while len(times) < (5 if times[0] < 2 else 2) or sum(times) < 2:
        times.append(timeit.timeit(work, number=1))
    return min(times)


def time_import(events: str, folder: str) -> float:
    import pandas as pd

    def work() -> None:
        for number, (_, session) in enumerate(pd.read_csv(events).groupby(["participant", "session"])):
            session.sort_values("press_ms").to_parquet(Path(folder, f"{number}.parquet"))

    return best_seconds(work)


def time_features(events: str) -> float:
    import polars as pl

    table = pl.read_csv(events).select(pl.col("press_ms").cast(pl.Float64))
    interval = pl.col("press_ms").diff()
    mean, sd = interval.rolling_mean(WINDOW), interval.rolling_std(WINDOW)
    features = {
        "mean": mean,
        "sd": sd,
        "cv": sd / mean,
        "skewness": interval.rolling_skew(WINDOW, bias=False),
        "kurtosis": interval.rolling_kurtosis(WINDOW, bias=False),
        "mobility": interval.diff().rolling_std(WINDOW - 1) / sd,
    }
    return best_seconds(lambda: table.lazy().select(**features).collect())


def time_detector(name: str, columns: str, *paths: str) -> float:
    from coniferest.isoforest import IsolationForest
    from sklearn.svm import OneClassSVM
    from sklearnex.neighbors import LocalOutlierFactor

    train, test = (np.fromfile(path, "<f8").reshape(-1, int(columns)) for path in paths)
    train, test = ((rows - train.mean(0)) / train.std(0) for rows in (train, test))
    makers: dict[str, Callable[[], Any]] = {
        "forest": lambda: IsolationForest(n_trees=200, n_subsamples=256, n_jobs=-1, random_seed=42),
        "svm": lambda: OneClassSVM(nu=0.05),
        "lof": lambda: LocalOutlierFactor(20, novelty=True, n_jobs=-1),
    }
    return best_seconds(lambda: makers[name]().fit(train).score_samples(test))


def window_features(presses: Any) -> Any:
    from scipy import stats

    intervals = np.diff(presses)
    windows = np.lib.stride_tricks.sliding_window_view(intervals[intervals <= 10_000], WINDOW)
    mean, sd = windows.mean(1), windows.std(1, ddof=1)
    bins = np.minimum((windows - windows.min(1)[:, None]) * 10 // np.ptp(windows, axis=1)[:, None], 9)
    entropy = stats.entropy((bins[:, :, None] == np.arange(10)).sum(1), base=2, axis=1)
    shape = stats.skew(windows, 1, bias=False), stats.kurtosis(windows, 1, bias=False)
    return np.column_stack([mean, sd, sd / mean, entropy, np.diff(windows).std(1, ddof=1) / sd, *shape])


def run_study(events: str, rest: str, load: str) -> float:
    """Leave one person out, with a baseline. The caller times the process, so this gives the mean AUC."""
    import pandas as pd
    from sklearn.ensemble import IsolationForest
    from sklearn.metrics import roc_auc_score
    from sklearn.neighbors import LocalOutlierFactor
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import StandardScaler
    from sklearn.svm import OneClassSVM

    people = []
    for _, person in pd.read_csv(events).groupby("participant"):
        calm, busy = (
            np.vstack([window_features(block.press_ms) for _, block in person[person.condition == name].groupby(BLOCK)])
            for name in (rest, load)
        )
        baseline = StandardScaler().fit(calm[:BASELINE])
        people.append((baseline.transform(calm[BASELINE + WINDOW :]), baseline.transform(busy)))
    aucs = []
    for tested, (calm, busy) in enumerate(people):
        train = np.vstack([other[0] for place, other in enumerate(people) if place != tested])
        test, truth = np.vstack([calm, busy]), np.arange(len(calm) + len(busy)) >= len(calm)
        aucs.append(roc_auc_score(truth, test[:, 0]))
        forest, lof = IsolationForest(n_estimators=200, n_jobs=-1), LocalOutlierFactor(20, novelty=True, n_jobs=-1)
        for model in (forest, OneClassSVM(nu=0.05), lof):
            aucs.append(roc_auc_score(truth, -make_pipeline(StandardScaler(), model).fit(train).score_samples(test)))
    return float(np.mean(aucs))


TASKS: dict[str, Callable[..., float]] = {
    "import": time_import,
    "features": time_features,
    "detect": time_detector,
    "study": run_study,
}

if __name__ == "__main__":
    print(TASKS[sys.argv[1]](*sys.argv[2:]))
