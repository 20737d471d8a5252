"""A rule learner after Cohen's RIPPER, over any table of true-or-false features.

Each rule grows on two thirds of the examples that no rule covers yet, by the feature with the best FOIL gain,

    gain = p' * (log(p' / (p' + n')) - log(p / (p + n)))

where p and n count the positives and negatives that it covers, and p' and n' those left with the feature added. It is
then cut back to the beginning that is most precise on the other third.
"""

import numpy as np
from numpy.typing import NDArray

Flags = NDArray[np.bool_]

MOST_RULES = 6
MOST_FAILURES = 3
MOST_CONDITIONS = 3  # longer rules stop being readable
FEWEST_POSITIVES = 3
SIGNIFICANCE = 2.0  # standard errors by which a rule's precision must beat the base rate


def learn(features: Flags, positive: Flags) -> list[list[int]]:
    """Rules, each a list of rows of `features` (features x examples) that must all hold. Ties go to earlier rows."""
    table = features.astype(np.float32)
    pruning = np.zeros(len(positive), bool)
    random = np.random.default_rng(0)
    for side in (positive, ~positive):
        pruning[random.permutation(np.flatnonzero(side))[2::3]] = True
    uncovered = np.ones(len(positive), bool)
    rules: list[list[int]] = []
    failures = 0
    while len(rules) < MOST_RULES and failures < MOST_FAILURES:
        grown = _grow(table, positive, uncovered & ~pruning)
        if not grown:
            break
        rule = _prune(features, grown, positive, uncovered & pruning)
        covered = features[rule].all(axis=0) & uncovered
        if rule and _significant(positive, covered):
            rules.append(rule)
            uncovered &= ~covered
        else:
            table[grown[0]] = 0  # or the next rule would be this one again
            failures += 1
    return rules


def _grow(table: NDArray[np.float32], positive: Flags, covered: Flags) -> list[int]:
    rule: list[int] = []
    while len(table) and len(rule) < MOST_CONDITIONS and (covered & positive).any():
        hits, sizes = table @ (covered & positive).astype(np.float32), table @ covered.astype(np.float32)
        gains = hits * np.log(np.maximum(hits, 1) / np.maximum(sizes, 1) / positive[covered].mean()) * (hits >= 2)
        best = int(gains.argmax())
        if gains[best] < 1e-3:
            break
        rule.append(best)
        covered = covered & (table[best] > 0)
    return rule


def _prune(features: Flags, rule: list[int], positive: Flags, examples: Flags) -> list[int]:
    """The best beginning of the rule, which is empty if none beats the base rate on these examples."""
    covers = np.logical_and.accumulate(np.vstack([examples, features[rule]]))
    precisions = ((covers & positive).sum(axis=1) + 2 * positive.mean()) / (covers.sum(axis=1) + 2)
    precisions[0] = positive.mean() + 1e-9
    return rule[: precisions.argmax()]


def _significant(positive: Flags, covered: Flags) -> bool:
    hits, size, base = (covered & positive).sum(), covered.sum(), positive.mean()
    return bool(hits >= FEWEST_POSITIVES and hits - size * base >= SIGNIFICANCE * np.sqrt(size * base * (1 - base)))
