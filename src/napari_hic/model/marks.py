"""Marks: values at single positions."""

from dataclasses import dataclass

from napari_hic.model.arrays import FloatArray, IntArray


@dataclass(frozen=True, eq=False)
class Marks:
    """Values from 0 to 1 at positions of one chromosome, such as the confidence of boundaries."""

    positions_bp: IntArray
    values: FloatArray
