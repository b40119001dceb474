"""Groups and variety in a set of embeddings, with no labels."""

import itertools
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from .means import Estimated, mean
from .spectrum import Vectors

Labels = NDArray[np.int64]
NULL_DRAWS, LEVEL = 99, 0.05
MOST_TESTED = 200
"""The test of a split uses at most this many points, since its work grows with their square."""


def _left_within(points: NDArray[np.floating]) -> float:
    """Give the share of the variance that is left within the two halves of Ward's split."""
    from scipy.cluster.hierarchy import ward

    costs = ward(points)[:, 2] ** 2
    return float(1 - costs[-1] / costs.sum())


def splits_beyond_chance(points: Vectors) -> bool:
    """Test whether these points part more cleanly than those of one Gaussian of the same shape do.

    This is SigClust (Liu et al. 2008), with the sample's own variances, which makes it cautious.
    """
    rng = np.random.default_rng(0)
    points = points[rng.permutation(len(points))[:MOST_TESTED]]
    spreads = np.linalg.svd(points - points.mean(axis=0), compute_uv=False)
    found, as_clean = _left_within(points), 1
    for _ in range(NULL_DRAWS):
        as_clean += _left_within(rng.normal(size=(len(points), len(spreads))) * spreads) <= found
        if as_clean > LEVEL * (NULL_DRAWS + 1):
            return False
    return True


def _merged(points: Vectors, labels: Labels) -> Labels:
    """Join groups, the nearest first, until every two are further apart than chance would set them."""
    middles = {label: points[labels == label].mean(axis=0) for label in np.unique(labels)}
    pairs = itertools.combinations(middles, 2)
    for first, second in sorted(pairs, key=lambda pair: np.linalg.norm(middles[pair[0]] - middles[pair[1]])):
        if not splits_beyond_chance(points[np.isin(labels, (first, second))]):
            return _merged(points, np.where(labels == second, first, labels))
    return labels


def cluster(vectors: Vectors, most: int = 6) -> Labels:
    """Find groups by k-means, at the best silhouette, and keep those that beat chance. The largest comes first."""
    from sklearn.cluster import KMeans
    from sklearn.decomposition import PCA
    from sklearn.metrics import silhouette_score

    distinct = len(np.unique(vectors.round(4), axis=0))
    if distinct < 8:
        return np.zeros(len(vectors), np.int64)
    # Sorting makes the answer independent of the order in which the images came.
    order = np.argsort(vectors @ np.cos(np.arange(vectors.shape[1])))
    # Past the leading directions there is mostly noise, which flattens the silhouette.
    points = PCA(min(10, distinct - 1, vectors.shape[1]), random_state=0).fit_transform(vectors[order])
    sizes = range(2, min(most, distinct // 4) + 1)
    tries = [KMeans(k, n_init=5, random_state=0).fit_predict(points) for k in sizes]
    best = max(tries, key=lambda labels: silhouette_score(points, labels, sample_size=2000, random_state=0))
    best = _merged(points, best)
    rank = np.argsort(np.argsort(-np.bincount(best), kind="stable"))
    return rank[best][np.argsort(order)]


def typical(vectors: Vectors, labels: Labels, each: int = 4) -> set[int]:
    """The images nearest the middle of their group."""
    chosen: set[int] = set()
    for label in np.unique(labels):
        rows = np.flatnonzero(labels == label)
        chosen.update(rows[np.argsort(-vectors[rows] @ vectors[rows].mean(0))[:each]].tolist())
    return chosen


def distinctive(present: NDArray[np.bool_], labels: Labels, each: int = 3) -> list[list[int]]:
    """For each group, the features (columns) that most of its images have, and far fewer of the others."""
    if labels.max() == 0:
        return [[]]
    found = []
    for label in range(labels.max() + 1):
        inside = present[labels == label].mean(0)
        gain = inside - present[labels != label].mean(0)
        clear = (inside >= 0.6) & (gain >= 0.3)
        found.append([int(i) for i in np.argsort(-gain, kind="stable") if clear[i]][:each])
    return found


def distances(vectors: Vectors) -> NDArray[np.float64]:
    """Each image's mean cosine distance to all the others."""
    n = len(vectors)
    return (n - vectors @ vectors.sum(axis=0, dtype=np.float64)) / (n - 1)


def diversity(mean_distances: Sequence[float]) -> Estimated:
    """The mean distance between two images. It is a U-statistic, so set size does not bias it."""
    n = len(mean_distances)
    # This factor turns the standard error of a mean into the jackknife's.
    return mean(mean_distances, widen=2 * (n - 1) / (n - 2))
