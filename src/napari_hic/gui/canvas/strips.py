"""Where triangles lie on the canvas: as strips, one under the other, that fill its height."""

from dataclasses import dataclass

import numpy as np

from napari_hic.model.arrays import FloatArray

BP_PER_UNIT = 1000
"""The world's unit is the kilobase, which float32 holds well enough."""

_GAP_PIXELS = 4
_MOST_STRETCH_UNASKED = 4


@dataclass(frozen=True)
class Strips:
    """The first strip's diagonal is the world's x axis, which stays genomic position.

    Attributes
    ----------
    depth
        The greatest distance that is shown, in bp.
    height, pitch
        Of a strip, and from one strip's diagonal to the next, in the world's units.
    """

    count: int
    depth: int
    height: float
    pitch: float

    @classmethod
    def filling(
        cls, pixels: float, zoom: float, count: int, depth: int, suited_depth: int
    ) -> "Strips":
        """A ``depth`` of 0 comes as near the suited one as it can without much distortion."""
        pitch = pixels / count / zoom
        height = max(pitch - _GAP_PIXELS / zoom, pitch / 2)
        undistorted = 2 * height * BP_PER_UNIT
        automatic = np.clip(suited_depth, undistorted / _MOST_STRETCH_UNASKED, undistorted)
        return cls(count, depth or max(int(float(f"{automatic:.2g}")), 1), height, pitch)

    @property
    def stretch(self) -> float:
        """How many times taller a domain is than a right-angled triangle."""
        return 2 * self.height * BP_PER_UNIT / self.depth

    @property
    def middle(self) -> float:
        """The y at the middle of the canvas."""
        return ((self.count - 1) * self.pitch - self.height) / 2

    def affine(self, strip: int) -> FloatArray:
        up = self.stretch / 2
        return np.array([[up, -up, strip * self.pitch], [0.5, 0.5, 0], [0, 0, 1]])

    def at(self, y: float) -> int:
        """The strip that is nearest to a height in the world."""
        return int(np.clip(round((y + self.height / 2) / self.pitch), 0, self.count - 1))
