"""A model, learned from its own strides, of how far a change of view says the animat has moved.

The wall or a landmark can cut a stride short, which shows only in the view. As complex numbers,

    move = sum over rows of gain[row] * change in the row's first harmonic

and the real gains are fitted to the strides by least squares. Blocked strides hardly bias the fit, since
what they lose is at right angles to the move that is left. The fit's whole memory is `products`: the sums
of products of the rows' changes and, last, the stride.
"""

import numpy as np

RIDGE = 1e-4  # for each stride
LEAST_FIT = 0.5  # the share of the strides' variance that it must explain to be believed
JUMP = 0.5  # in the sum over the view: a landmark has passed behind another, or come out


def measured_moves(products: np.ndarray, views: np.ndarray, strides: np.ndarray) -> np.ndarray:
    """Add a path to `products`, and give its moves: the model's where it is believed, else the strides."""
    changes = views[1:] - views[:-1]
    smooth = np.flatnonzero(np.abs(changes[:, :, 0, 0].sum(axis=1)) < JUMP)
    shifts = changes[smooth, :, 1, 0] + 1j * changes[smooth, :, 1, 1]
    samples = np.column_stack([shifts, strides[smooth]])
    products += (samples.conj().T @ samples).real
    ridge = RIDGE * (100 + products[-1, -1]) * np.eye(len(products) - 1)
    gains = np.linalg.solve(products[:-1, :-1] + ridge, products[-1, :-1])
    moves = strides.copy()
    if gains @ products[-1, :-1] > LEAST_FIT * products[-1, -1]:
        moves[smooth] = shifts @ gains
    return moves
