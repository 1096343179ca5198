"""One filter network, centred on each of the 15 directions, whose weights are smooth in bearing.

A hidden unit's weight on a row of the ring, at an angle d from the direction, is
sum over m of a[m] cos(m d) + b[m] sin(m d). So the convolution needs only the rows' first few
harmonics: with C[m] = sum x cos(m bearing) and S[m] = sum x sin(m bearing), the unit's input for
the direction t is sum over m of (a C + b S) cos(m t) + (a S - b C) sin(m t).

Shapes: a view is (rows, harmonics, 2), holding C and S. The weights are one array of
(view.size + 1, hidden): a and b in the view's order, then the weights of the output.
"""

import numpy as np

from ...bus.kernel import kernel
from ...bus.robot import DIRECTIONS

MEAN_DECAY, SQUARE_DECAY = 0.9, 0.99  # Adam's


@kernel
def forward(
    weights: np.ndarray, view: np.ndarray, waves: np.ndarray, spectrum: np.ndarray, units: np.ndarray
) -> np.ndarray:
    """The 15 values. `waves` is (15, harmonics * 2). It fills the two scratch arrays."""
    rows, harmonics, _ = view.shape
    hidden = weights.shape[1]
    spectrum[:] = 0
    for row in range(rows):
        for m in range(harmonics):
            c, s = view[row, m, 0], view[row, m, 1]
            if c != 0 or s != 0:
                at = 2 * (row * harmonics + m)
                a, b, even, odd = weights[at], weights[at + 1], spectrum[2 * m], spectrum[2 * m + 1]
                for h in range(hidden):
                    even[h] += a[h] * c + b[h] * s
                    odd[h] += a[h] * s - b[h] * c
    values = np.empty(DIRECTIONS, np.float32)
    output = weights[-1]
    units[:] = 0
    for k in range(DIRECTIONS):
        unit = units[k]
        for j in range(2 * harmonics):
            wave, part = waves[k, j], spectrum[j]
            for h in range(hidden):
                unit[h] += wave * part[h]
        value = np.float32(0)
        for h in range(hidden):
            value += max(unit[h], np.float32(0)) * output[h]
        values[k] = value
    return values


@kernel
def add_gradient(
    gradient: np.ndarray,
    weights: np.ndarray,
    view: np.ndarray,
    errors: np.ndarray,
    waves: np.ndarray,
    spectrum: np.ndarray,
    units: np.ndarray,
) -> None:
    """Back-propagate the 15 errors of the latest `forward`, overwriting its scratch arrays."""
    rows, harmonics, _ = view.shape
    hidden = weights.shape[1]
    output, to_output = weights[-1], gradient[-1]
    spectrum[:] = 0
    for k in range(DIRECTIONS):
        unit, error = units[k], errors[k]
        for h in range(hidden):
            to_output[h] += error * max(unit[h], np.float32(0))
            unit[h] = error * output[h] * np.float32(unit[h] > 0)
        for j in range(2 * harmonics):
            wave, part = waves[k, j], spectrum[j]
            for h in range(hidden):
                part[h] += wave * unit[h]
    for row in range(rows):
        for m in range(harmonics):
            c, s = view[row, m, 0], view[row, m, 1]
            if c != 0 or s != 0:
                at = 2 * (row * harmonics + m)
                a, b, even, odd = gradient[at], gradient[at + 1], spectrum[2 * m], spectrum[2 * m + 1]
                for h in range(hidden):
                    a[h] += even[h] * c + odd[h] * s
                    b[h] += even[h] * s - odd[h] * c


@kernel
def fit(
    weights: np.ndarray,
    moments: np.ndarray,
    views: np.ndarray,
    targets: np.ndarray,
    batches: np.ndarray,
    waves: np.ndarray,
    rate: float,
    mirrored: bool,
) -> None:
    """One step of Adam on the squared error for each row of `batches`, which holds indices of views.

    A mirrored filter is the same to its left and right: its sine weights b stay 0.
    """
    spectrum = np.empty((waves.shape[1], weights.shape[1]), np.float32)
    units = np.empty((DIRECTIONS, weights.shape[1]), np.float32)
    gradient = np.empty_like(weights)
    flat, slope, mean, square = weights.ravel(), gradient.ravel(), moments[0].ravel(), moments[1].ravel()
    for batch in batches:
        gradient[:] = 0
        for i in batch:
            errors = forward(weights, views[i], waves, spectrum, units)
            for k in range(DIRECTIONS):
                errors[k] -= targets[i, k]
            add_gradient(gradient, weights, views[i], errors, waves, spectrum, units)
        if mirrored:
            gradient[1::2] = 0
        for i in range(flat.size):
            g = slope[i] + np.float32(1e-12)  # keeps the moments of an unused weight from turning denormal
            mean[i] += np.float32(1 - MEAN_DECAY) * (g - mean[i])
            square[i] += np.float32(1 - SQUARE_DECAY) * (g * g - square[i])
            flat[i] -= np.float32(rate) * mean[i] / (np.sqrt(square[i]) + np.float32(1e-3))
