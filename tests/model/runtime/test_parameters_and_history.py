from collections.abc import Sequence
from typing import Annotated, Literal

import numpy as np
import pytest
from annotated_types import Gt, Le

from napari_hic import Bins, HicError, Track
from napari_hic.model.runtime.analysis import analysis, record
from napari_hic.model.runtime.parameters import Length, parameters_of, summary_of

TRACK = Track(Bins("c", 0, 2, 1), np.array([1.0, 2.0]))


@analysis("It was tried")
def scale(
    track: Track,
    *,
    factor: Annotated[float, Gt(0), Le(10)] = 1e-6,
    method: Literal["kr", "ice"] = "kr",
    sizes: Sequence[Length] | None = None,
) -> Track:
    """Scale a
    track.

    Parameters
    ----------
    factor
        How many
        times.
    """
    record(sizes=sizes or np.array([5]), total=track.values.sum())
    return Track(track.bins, track.values * factor)


def test_the_signature_and_docstring_describe_each_setting():
    factor, method, sizes = parameters_of(scale).values()
    assert (factor.type, factor.default, factor.help) == (float, 1e-6, "How many times.")
    assert (factor.bound("gt"), factor.bound("le"), factor.bound("ge")) == (0, 10, None)
    assert method.choices == ("kr", "ice")
    assert (sizes.type, sizes.many, sizes.optional) == (int, True, True)
    assert summary_of(scale) == "Scale a track."


def test_typed_text():
    factor, method, sizes = parameters_of(scale).values()
    assert (factor.parse(" 1e-3"), method.parse("ICE")) == (0.001, "ice")
    assert (sizes.parse("Auto"), sizes.parse("5 kb, 1M")) == (None, [5000, 1_000_000])


@pytest.mark.parametrize(
    "settings",
    [
        {"factor": 0},
        {"factor": np.nan},
        {"factor": "x"},
        {"method": "vc"},
        {"sizes": [0]},
        {"x": 1},
    ],
)
def test_a_bad_setting_is_named(settings):
    with pytest.raises(HicError, match=next(iter(settings))):
        scale(TRACK, **settings)


def test_data_of_another_type_is_named():
    with pytest.raises(HicError, match="needs Track data, not ndarray"):
        scale(np.ones(2))


def test_the_history_holds_plain_settings_choices_notes_and_earlier_steps():
    history = scale(scale(TRACK, factor=np.float32(2)), method="ICE").history
    assert history.parameters == {"factor": 1e-6, "method": "ice", "sizes": [5]}
    assert history.notes == {"total": 6}
    assert type(history.inputs["track"].parameters["factor"]) is float
    assert [step.function for step in history.steps()] == ["", "scale", "scale"]
