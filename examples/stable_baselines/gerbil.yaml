# The network that train.py made drives an e-puck.
task: {use: gerbil-3, trials: 20}
load_timeout: 60  # PyTorch is slow to import
robots:
  dqn:
    controller: {use: policy.py:Gerbil, model: gerbil.zip}
