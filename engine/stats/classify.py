"""Labelling images from their embeddings, to compare with known labels."""

from collections import Counter
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from engine.stats.spectrum import Vectors


def vote(fits: NDArray[np.floating], answers: Sequence[str], top_k: int) -> str:
    """The commonest answer among the k best prompts. A tie goes to the better prompt."""
    return Counter(answers[i] for i in np.argsort(-fits)[:top_k]).most_common(1)[0][0]


def held_out(vectors: Vectors, truth: Sequence[str], folds: int = 5) -> list[str]:
    """Label each image by a logistic regression that saw neither it nor a copy of it."""
    from sklearn.linear_model import LogisticRegression
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import StandardScaler

    labels = np.array(truth, object)
    _, first, copy_of = np.unique(vectors.round(4), axis=0, return_index=True, return_inverse=True)
    shuffled = np.random.default_rng(0).permutation(len(first))
    # Dealing the images out in label order spreads every label evenly over the folds.
    dealt = shuffled[np.argsort(labels[first][shuffled], kind="stable")]
    fold = (np.argsort(dealt) % folds)[copy_of.ravel()]
    answers = labels.copy()
    for test in (fold == index for index in np.unique(fold)):
        if len(set(labels[~test])) < 2:
            answers[test] = labels[~test][0] if (~test).any() else ""
            continue
        model = make_pipeline(StandardScaler(), LogisticRegression(C=0.1, max_iter=500))
        answers[test] = model.fit(vectors[~test], labels[~test]).predict(vectors[test])
    return [str(answer) for answer in answers]
