"""What each side took in some games, and the groups into which those games fall."""

import warnings
from collections.abc import Sequence
from typing import Any, TypeAlias

import numpy as np
from scipy.cluster.vq import kmeans2
from scipy.spatial.distance import cdist

from kibitz.engine.learned.records import CHOSE, OFFERED
from kibitz.engine.training.playtest import Games, Notes, Playtest

Array: TypeAlias = Any
Signature: TypeAlias = tuple[int, ...]  # the subjects that set a route apart

MOST_ROUTES = 6
_LAST_WEIGHT = 0.3  # of a game's last choice beside its first. By then a side takes what its luck allows
_LEAST_SHARE, _TIMES_AS_MUCH = 0.08, 2.0  # of a group's takings, for a subject to set it apart
_SMALLEST_GROUP, _LEAST_SILHOUETTE, _SAMPLE, _TRIES = 0.05, 0.3, 1000, 5
_OFTEN_OFFERED = 0.2


class Habits:
    """Of the tried sides. Each table has a row for each game, and a column for each subject."""

    def __init__(self, playtest: Playtest, played: Sequence[tuple[Games, Notes]]) -> None:
        subjects, games = playtest.subjects.listed, sum(len(each.numbers) for each, _ in played)
        self.counts, self.offered, self._times, weights = np.zeros((4, games, len(subjects) + 1))
        first = 0
        for each, notes in played:
            rows = first + np.searchsorted(each.numbers, notes["game"])
            is_choice, is_ours = notes["kind"] == CHOSE, playtest.is_tried(notes)
            lengths = np.bincount(rows[is_choice], minlength=games)
            times = (np.cumsum(is_choice) - 0.5 - (np.cumsum(lengths) - lengths)[rows]) / np.maximum(lengths[rows], 1)
            amounts = (self.counts, 1.0), (self._times, times), (weights, 1 - (1 - _LAST_WEIGHT) * times)
            for table, amount in amounts:
                np.add.at(table, (rows, notes["subject"]), amount * (is_choice & is_ours))
            is_offer = is_ours & (notes["kind"] == OFFERED)
            self.offered[rows[is_offer], notes["subject"][is_offer]] = 1
            first += len(each.numbers)
        self.shares = np.zeros_like(weights)  # of what the side took in that question
        for asks in dict.fromkeys(each.asks for each in subjects):
            columns = [number for number, each in enumerate(subjects, 1) if each.asks == asks]
            self.shares[:, columns] = weights[:, columns] / np.maximum(weights[:, columns].sum(1, keepdims=True), 1e-9)

    def liking(self, rows: Array = slice(None)) -> Array:
        """Each subject's share where it was on offer. NaN if that was seldom, and so no choice of the side's."""
        offered = self.offered[rows]
        means = self.shares[rows].sum(0) / np.maximum(offered.sum(0), 1)
        return np.where(offered.mean(0) >= _OFTEN_OFFERED, means, np.nan)

    def time(self, subject: int) -> float:
        """From 0 for a game's start to 1 for its end."""
        return float(self._times[:, subject].sum() / max(self.counts[:, subject].sum(), 1))

    def favourites(self, count: int) -> Signature:
        shares = self.shares.mean(0)
        return tuple(at for at in np.argsort(-shares, kind="stable")[:count].tolist() if shares[at] >= _LEAST_SHARE)

    def groups(self) -> list[tuple[Signature, Array]]:
        """With the liking of each, by k-means. There are none unless each group has something of its own."""
        points = (self.shares - np.nan_to_num(self.liking())) * self.offered * ~np.isnan(self.liking())
        best, record = [], _LEAST_SILHOUETTE
        for count in range(2, min(MOST_ROUTES, len(np.unique(points, axis=0))) + 1):
            labels = _clustered(points, count)
            if np.bincount(labels, minlength=count).min() < _SMALLEST_GROUP * len(labels):
                continue
            likings = [self.liking(labels == label) for label in range(count)]
            marks = [signature(own, [each for each in likings if each is not own]) for own in likings]
            if all(marks) and (fit := _silhouette(points, labels)) > record:
                best, record = list(zip(marks, likings, strict=True)), fit
        return best

    def share_of_each(self, signatures: Sequence[Signature]) -> list[float]:
        """A game goes to the route of whose signature the side took most."""
        totals = np.stack([self.shares[:, list(each)].sum(1) for each in signatures], 1)
        totals[:, [not each for each in signatures]] = 1e-12  # the route that has none gets the games that have none
        is_most = (totals == totals.max(1, keepdims=True)) & (totals > 0)
        found: list[float] = (is_most / np.maximum(is_most.sum(1, keepdims=True), 1)).mean(0).tolist()
        return found


def signature(liking: Array, others: Sequence[Array]) -> Signature:
    """What is taken far more than by any of the others, though they could have."""
    rivals = np.fmax.reduce(np.stack(others))
    is_own = (liking >= _TIMES_AS_MUCH * rivals) & (liking - rivals >= _LEAST_SHARE)
    return tuple(sorted(np.flatnonzero(is_own).tolist(), key=lambda at: -liking[at]))


def _clustered(points: Array, count: int) -> Array:
    with warnings.catch_warnings(action="ignore"):
        tries = [kmeans2(points, count, minit="++", seed=seed) for seed in range(_TRIES)]
    return min(tries, key=lambda each: float(np.square(points - each[0][each[1]]).sum()))[1]


def _silhouette(points: Array, labels: Array) -> float:
    step = len(points) // _SAMPLE + 1
    points, members = points[::step], np.eye(labels.max() + 1)[labels[::step]]
    distances = cdist(points, points) @ members / np.maximum(members.sum(0), 1)
    own, nearest = (distances * members).sum(1), np.where(members == 1, np.inf, distances).min(1)
    return float(np.mean((nearest - own) / np.maximum(np.maximum(own, nearest), 1e-9)))
