"""What a user needs to write a bridge to a real robot."""

from .base import Bridge

__all__ = ["Bridge"]
