"""Profile limits: how far a parameter can go before the best log-likelihood left has fallen by z² / 2.

At a limit of c'θ, the log-likelihood is at that floor and score + pull · c = 0 for some pull. Newton's method
solves the two together (Venzon and Moolgavkar), so no value of the parameter needs a fit of its own. Many
limits are sought at once, one in each row of every array here, because small fits are mostly overhead.
"""

import numpy as np

from polylogit.errors import ConvergenceError
from polylogit.fitting.objective import Objective
from polylogit.fitting.solver import Solution, corrected, maximise
from polylogit.fitting.threads import one_thread
from polylogit.inputs.labelled import Array

TOLERANCE = 1e-10  # on the squared length of the last step, in standard errors
AT_ONCE = 16_384  # rows × limits: few enough to stay in the processor's cache


def profile_limits(objective: Objective, z: float) -> Array:
    """Parameters × (lower, upper), in the user's units."""
    with one_thread(objective.Z):
        top = maximise(objective, maxiter=10_000)  # it has converged once, perhaps with a large maxiter
        parameters = objective.in_original_units(np.eye(len(top.theta)))
        both_ways = np.vstack([-parameters, parameters])
        batches = np.array_split(both_ways, min(len(both_ways), 1 + both_ways.size * len(top.theta) // 2**20))
        furthest = np.concatenate(
            [_furthest(objective, top, batch, top.loglik - z**2 / 2) for batch in batches]
        )
        return furthest.reshape(2, -1).T * [-1, 1]


@np.errstate(all="ignore")  # a trial step may make a probability negative; it is then halved
def _furthest(objective: Objective, top: Solution, c: Array, floor: float) -> Array:
    """For each row of c, the largest c'θ whose log-likelihood is at least `floor`."""
    found, sought = np.empty(len(c)), np.arange(len(c))
    theta, inverse = np.tile(top.theta, (len(c), 1)), np.tile(top.covariance, (len(c), 1, 1))
    loglik, score = np.full(len(c), top.loglik), np.zeros_like(theta)
    rounding = 1e-14 * abs(floor)
    for _ in range(500):
        # Go to the top of the quadratic that fits here, then along c until it has fallen to the floor.
        to_top, along = _times(inverse, score), _times(inverse, c)
        height = loglik + _dot(score, to_top) / 2 - floor
        pull = np.sqrt(2 * height.clip(0) / _dot(c, along))[:, None]
        step, slope = to_top + pull * along, score + pull * c
        going = ~(abs(_dot(step, slope)) < TOLERANCE + rounding**2)
        found[sought] = _dot(c, theta + step)
        if not going.any():
            return found
        sought, c, step, pull = sought[going], c[going], step[going], pull[going]
        theta, inverse, loglik, score = theta[going], inverse[going], loglik[going], score[going]

        new_loglik, new_score = _evaluate(objective, theta + step)
        for _ in range(50):
            too_far = ~(new_loglik + _dot(pull * c, step) >= loglik - rounding)
            if not too_far.any():
                break
            step[too_far] /= 2
            new_loglik[too_far], new_score[too_far] = _evaluate(objective, (theta + step)[too_far])
        fall = score - new_score
        for k in np.flatnonzero(_dot(step, fall) > 0):  # a step may be too short to show any curvature
            inverse[k] = corrected(inverse[k], step[k], fall[k])
        theta, loglik, score = theta + step, new_loglik, new_score
    raise ConvergenceError("A profile limit could not be found. Use method='wald', or a simpler model.")


def _evaluate(objective: Objective, thetas: Array) -> tuple[Array, Array]:
    """The log-likelihood and score at each theta. The likelihood sees one long table of them all."""
    index, n = objective.inner.index, len(thetas)
    coefficients = thetas[:, index].transpose(2, 0, 1)  # logits × thetas × columns
    loglik, by_coefficient = np.zeros(n), np.zeros(coefficients.shape)
    size = 1 + AT_ONCE // n
    for start in range(0, objective.Z.shape[1], size):
        rows = slice(start, start + size)
        Z, counts = objective.Z[:, rows], np.tile(objective.sample.counts(rows), n)
        each, by_logit = objective.likelihood.evaluate((coefficients @ Z).reshape(len(index.T), -1), counts)
        loglik += each.reshape(n, -1).sum(axis=1)
        by_coefficient += by_logit.reshape(len(index.T), n, -1) @ Z.T
    score = np.zeros_like(thetas)
    for parameters, derivatives in zip(index.T, by_coefficient, strict=True):
        score[:, parameters] += derivatives
    return loglik, score


def _dot(a: Array, b: Array) -> Array:
    return np.einsum("lp,lp->l", a, b)


def _times(matrices: Array, vectors: Array) -> Array:
    return (matrices @ vectors[:, :, None])[:, :, 0]
