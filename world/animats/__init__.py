"""The tasks of Toombs's convolution animats, and users' own: find an unseen goal by the cylinders."""
