"""Pickles from release 1.0.0 look for their class here."""

from ._native import OldGenerator as Generator

__all__ = ["Generator"]
