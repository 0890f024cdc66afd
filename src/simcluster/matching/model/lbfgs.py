"""Minimising a smooth loss by L-BFGS. Importing SciPy's takes longer than most of our fits."""

from collections import deque
from collections.abc import Callable

from simcluster.arrays import Array

_MEMORY = 10  # steps
_ENOUGH = 1e-4  # the share of its promised gain that a step must bring
_SETTLED = 1e-6  # a step that promises a smaller share of the loss is not taken


def minimise(loss: Callable[[Array], tuple[float, Array]], weights: Array, steps: int) -> Array:
    """The weights after at most so many steps. `loss` gives its value and its gradient."""
    history: deque[tuple[Array, Array]] = deque(maxlen=_MEMORY)
    value, gradient = loss(weights)
    for _ in range(steps):
        move = _direction(gradient, history)
        while (promised := -gradient @ move) > _SETTLED * abs(value):
            new_value, new_gradient = loss(weights + move)
            if new_value <= value - _ENOUGH * promised:
                break
            move /= 2
        else:
            break
        if move @ (new_gradient - gradient) > 0:
            history.append((move, new_gradient - gradient))
        weights, value, gradient = weights + move, new_value, new_gradient
    return weights


def _direction(gradient: Array, history: deque[tuple[Array, Array]]) -> Array:
    """Newton's step, with the curvature that the last moves and their changes of gradient show."""
    if not history:
        return -gradient / max(1, (gradient @ gradient) ** 0.5)
    direction, shares = -gradient, []
    for move, change in reversed(history):
        shares.append(move @ direction / (move @ change))
        direction -= shares[-1] * change
    move, change = history[-1]
    direction *= move @ change / (change @ change)
    for move, change in history:
        direction += (shares.pop() - change @ direction / (move @ change)) * move
    return direction
