"""Landscapes at many settings, and the robust scales among them."""
