"""Labelling images from their embeddings, to compare with known labels."""

import warnings
from collections import Counter
from collections.abc import Sequence
from statistics import mode

import numpy as np
from numpy.typing import NDArray

from .spectrum import Vectors


def vote(fits: NDArray[np.floating], answers: Sequence[str], top_k: int) -> str:
    """The commonest answer among the k best prompts. A tie goes to the better prompt."""
    return mode(answers[index] for index in np.argsort(-fits)[:top_k])


def held_out(vectors: Vectors, truth: Sequence[str], folds: int = 5) -> list[str]:
    """Label each image by a logistic regression that saw neither it nor a copy of it."""
    from sklearn.linear_model import LogisticRegression
    from sklearn.model_selection import StratifiedGroupKFold
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import StandardScaler

    labels = np.array(truth, object)
    originals, original_of = np.unique(vectors.round(4), axis=0, return_inverse=True)
    if len(originals) < 2:
        return [""] * len(labels)
    # Labels that are all too rare to fill the folds are split as if they were one.
    folds = min(folds, len(originals))
    strata = labels if max(Counter(truth).values()) >= folds else np.zeros(len(labels))
    splitter = StratifiedGroupKFold(folds, shuffle=True, random_state=0)
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "The least populated class")
        splits = list(splitter.split(vectors, strata, original_of.ravel()))
    answers = np.full(len(labels), "", object)
    for train, test in splits:
        if len(set(labels[train])) > 1 and len(test):
            model = make_pipeline(StandardScaler(), LogisticRegression(C=0.1, max_iter=500))
            answers[test] = model.fit(vectors[train], labels[train]).predict(vectors[test])
        elif len(train):
            answers[test] = labels[train][0]
    return [str(answer) for answer in answers]
