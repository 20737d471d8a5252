"""What the ratings say about each film's factors: its quality first, then its taste factors.

Each rating sends its film a message: `slope . factors` is about `target`, with some precision. A film's belief is a
Gaussian prior times all of its messages, so any one message can be taken out again exactly.
"""

from typing import NamedTuple

import numpy as np
from scipy.sparse import csc_array

from mailbot.engine.base import Floats, Ints

QUALITY_VARIANCE = 1.0  # of quality about what traits suggest, in points squared, until the ratings say otherwise
TASTE_VARIANCE = 0.3  # of all its taste factors together
QUALITY_RIDGE = 3.0


class Messages(NamedTuple):
    slopes: Floats
    targets: Floats
    precisions: Floats


class Belief(NamedTuple):
    """About the film of each of some ratings, without that rating's message."""

    means: Floats
    doubts: Floats  # the variance that our uncertainty adds to a typical viewer's rating


class Beliefs:
    """The arrays have a last row for a blank film, which pads batches."""

    def __init__(self, traits: Floats, size: int) -> None:
        self._traits = traits
        self._variances = np.r_[QUALITY_VARIANCE, np.full(size - 1, TASTE_VARIANCE / (size - 1))].astype(np.float32)
        self.quality_by_trait: Floats = np.zeros(traits.shape[1], np.float32)
        self.sway: Floats = np.ones(size, np.float32)  # the mean square of viewers' weights on each factor
        self.means: Floats = np.zeros((len(traits) + 1, size), np.float32)
        self._covariances = np.tile(np.diag(self._variances), (len(self.means), 1, 1))
        # Beside each film's precision matrix, a last column holds its precision-weighted mean.
        self._evidence = np.zeros((len(self.means), size, size + 1), np.float32)

    @property
    def doubts(self) -> Floats:
        doubts: Floats = np.einsum("fkk->fk", self._covariances) @ self.sway
        return doubts

    @property
    def unrated_doubt(self) -> float:
        return float(self._variances @ self.sway)

    def without(self, films: Ints, sent: Messages) -> Belief:
        covariances, means = self._covariances.take(films, axis=0), self.means.take(films, axis=0)
        reach = (covariances @ sent.slopes[..., None])[..., 0]
        strength = sent.precisions / np.maximum(1 - sent.precisions * _dot(reach, sent.slopes), 1e-3)
        means -= reach * (strength * (sent.targets - _dot(sent.slopes, means)))[..., None]
        variances = np.einsum("...kk->...k", covariances) + reach * reach * strength[..., None]
        return Belief(means, variances @ self.sway)

    def forget(self) -> None:
        self._evidence[:] = 0

    def receive(self, films: Ints, messages: Messages) -> None:
        """The messages count from the next `settle`."""
        distinct, slots = np.unique(films.ravel(), return_inverse=True)
        spread = csc_array((messages.precisions.ravel(), slots, np.arange(len(slots) + 1)))
        said = np.concatenate([messages.slopes, messages.targets[..., None]], axis=-1)
        products = np.einsum("...j,...k->...jk", messages.slopes, said).reshape(len(slots), -1)
        self._evidence[distinct] += (spread @ products).reshape(-1, *self._evidence.shape[1:])

    def settle(self) -> None:
        rated = np.flatnonzero(self._evidence[:-1, 0, 0] > 0)
        evidence, variances = self._evidence[rated], self._variances
        covariances = np.linalg.inv(evidence[..., :-1] + np.diag(1 / variances))
        means = (covariances @ evidence[..., -1:])[..., 0]
        # A guess at a film's quality moves each of its factors by this much for each point.
        follows = covariances[:, 0] / variances[0]
        guesses = self._guess_quality(rated, (1 - follows[:, 0]) / variances[0], means[:, 0] / variances[0])
        self.means[:-1, 0] = guesses
        self.means[rated] = means + follows * guesses[rated, None]
        self._covariances[:] = np.diag(variances)
        self._covariances[rated] = covariances
        departures = self.means[rated, 0] - guesses[rated]
        variances[0] = (departures @ departures + 10 * QUALITY_VARIANCE) / ((1 - follows[:, 0]).sum() + 10)

    def _guess_quality(self, rated: Ints, weights: Floats, pulls: Floats) -> Floats:
        """Regress quality on traits, so that a film with few ratings or none starts from a good guess."""
        traits = self._traits[rated]
        ridge = QUALITY_RIDGE * np.eye(traits.shape[1], dtype=np.float32)
        inverse = np.linalg.inv(traits.T @ (traits * weights[:, None]) + ridge)
        self.quality_by_trait = inverse @ (traits.T @ pulls)
        guesses: Floats = self._traits @ self.quality_by_trait
        # Each film's guess leaves that film out, or its ratings would count twice.
        reach = _dot(traits @ inverse, traits)
        guesses[rated] = (guesses[rated] - reach * pulls) / (1 - reach * weights)
        return guesses


def _dot(first: Floats, second: Floats) -> Floats:
    products: Floats = np.einsum("...k,...k->...", first, second)
    return products
