"""A relational problem becomes a statistical one once it is recoded: python examples/recoding.py

The six training examples are from Thornton (1994). Each block holds the examples that share a value of one
input. A node that learns a significant weight for y has found that this value predicts the output.
"""

import numpy as np
from mobots.controllers.explicitation import Settings, Subnet

x1, x2, y = np.array([[1, 2, 1], [2, 2, 0], [3, 2, 1], [3, 1, 0], [2, 1, 1], [1, 1, 0]], dtype=float).T

for name, values in {"x1": x1, "x2": x2, "|x1 - x2|": abs(x1 - x2)}.items():
    subnet = Subnet(inputs=2, settings=Settings())
    for value in np.unique(values):
        subnet.learn(np.column_stack([values, y])[values == value])
    for (value, output), (_, significance) in zip(subnet.weights, subnet.significances, strict=True):
        print(f"{name} = {value:.0f}: y is {output:.2f}, with significance {significance:.2f}")
    print(f"{subnet.significant[:, 1].sum()} of {len(subnet)} nodes predict y from {name}\n")
