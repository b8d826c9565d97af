"""The cases of make-repos. Importing a module registers those in it."""

from . import absent, damaged, large, layouts, objects, storage  # noqa: F401
from .builder import CASES

__all__ = ["CASES"]
