"""The thesis's figures. Each function draws on the axes `ax`, or on new ones, and returns them."""

from .behaviour import plot_contrast, plot_direction_field, plot_learning_curve, plot_paths, plot_search
from .network import plot_profile, plot_response_map, plot_unit_response, plot_weights

__all__ = [
    "plot_contrast",
    "plot_direction_field",
    "plot_learning_curve",
    "plot_paths",
    "plot_profile",
    "plot_response_map",
    "plot_search",
    "plot_unit_response",
    "plot_weights",
]
