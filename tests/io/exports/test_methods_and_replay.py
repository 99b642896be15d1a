import inspect
import shutil
from dataclasses import replace
from typing import get_type_hints

import numpy as np
import pytest

import napari_hic as hic
from napari_hic.model.runtime.parameters import data_types
from tests.every_result import assert_same, every_result, replayed


def test_every_public_analysis_is_among_the_examples():
    functions = {name: getattr(hic, name) for name in hic.__all__}
    analyses = {
        name
        for name, function in functions.items()
        if inspect.isfunction(function) and data_types(get_type_hints(function).get("return"))
    }
    used = {step.function for one in every_result().values() for step in one.history.steps()}
    # The first two only call others, and the last takes an array (see below).
    assert analyses - used == {"composites", "split_reads", "apply_weights", "read_conditions"}


def test_every_result_is_made_again_by_its_script():
    for name, result in every_result().items():
        assert_same(result, replayed(hic.replay_script(result)), histories=False, where=name)


def test_every_result_has_methods_with_all_settings_and_references():
    for result in every_result().values():
        paragraph, _, references = hic.methods_text(result).partition("\n\nReferences\n")
        assert "{" not in paragraph
        assert str(hic.sample_path().parent) not in paragraph
        assert bool(references) == (
            " et al. " in paragraph or " and Ruiz" in paragraph or "Lin " in paragraph
        )
        if (seed := result.history.parameters.get("seed")) is not None:
            assert f"seed = {seed}" in paragraph


def test_the_methods_of_a_call():
    balanced = every_result()["balanced"]
    called = hic.topdom(balanced, window=5, test="normal", bridge=0, refine=False, max_q=1)
    text = hic.methods_text(hic.edit_domains(called, starts=[0], ends=[1_000_000]))
    assert "TopDom (Shin et al. 2016), with window = 5; test = normal; bridge = 0; refine" in text
    assert text.endswith(
        ". The domains were edited by hand.\n\nReferences\n"
        "Knight and Ruiz 2013. IMA J. Numer. Anal. 33:1029. https://doi.org/10.1093/imanum/drs019\n"
        "Shin et al. 2016. Nucleic Acids Res. 44:e70. https://doi.org/10.1093/nar/gkv1505\n"
    )


def test_a_shared_step_is_run_once():
    script = hic.replay_script(every_result()["reproducibility"])
    assert (script.count("hic.read("), script.count("hic.subsample(")) == (1, 1)


def test_the_script_asks_for_what_came_from_no_file(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    matrix, weights = np.array([[4.0, 1], [1, 2]]), np.array([1.0, 2])
    counts = hic.ContactMap.from_matrix(matrix, chrom="chr1", bin_size=10)
    by_hand = counts.with_history(hic.History())
    np.save("input_1.npy", matrix)
    np.save("input_2.npy", weights)
    hic.save(by_hand, "input_1.hicproj")
    for result in (hic.apply_weights(counts, weights), hic.box_filter(by_hand)):
        script = hic.replay_script(result)
        assert "came from no file" in script
        assert_same(result, replayed(script), histories=False)


def test_an_odd_file_name_stays_text(tmp_path):
    path = shutil.copyfile(hic.sample_path(), tmp_path / "a'b\"\nraise SystemExit #{x}\\.mcool")
    counts = hic.read(path, region="chrA:0-1M", bin_size=100_000)
    assert_same(counts, replayed(hic.replay_script(counts)))
    assert "{x}" in hic.methods_text(counts)


@pytest.mark.parametrize(
    "history",
    [
        hic.History("save", {"path": "x"}),
        hic.History("read(); print", {}),
        hic.History("topdom", {"x=print(), y": 1}),
        hic.History(),
    ],
)
def test_a_history_that_no_analysis_made_is_refused(history):
    with pytest.raises(hic.HicError):
        hic.replay_script(replace(every_result()["topdom"], history=history))


def test_a_part_is_not_passed_off_as_the_whole():
    ensemble = every_result()["ensemble"]
    with pytest.raises(hic.HicError, match="only a part"):
        hic.replay_script(ensemble.best.with_history(ensemble.history))
