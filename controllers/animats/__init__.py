"""The convolution animat of Toombs's thesis: its sensor codings and its Q-learning filter network."""
