import pytest

from napari_hic.studies.conditions.naming import (
    guessed_conditions,
    guessed_reference,
    names_replicates,
)


@pytest.mark.parametrize(
    ("names", "conditions"),
    [
        ("wt_rep1 wt_rep2 ko_rep1 ko_rep2", "wt wt ko ko"),
        ("WT-R1 wt-R2 KO.r1", "WT WT KO"),
        ("wt1 wt2 ko1 ko2", "wt wt ko ko"),
        ("wt_a wt_b ko_a ko_b", "wt wt ko ko"),
        ("WTrep1 WTrep2 KOrep1", "WT WT KO"),
        ("rep1_wt rep2_wt rep1_ko", "wt wt ko"),
        ("wt_rep1 wt_rep2", "wt wt"),
        ("wt/inter wt2/inter ko/inter ko2/inter", "wt wt ko ko"),
        ("A_HindIII_rep1_chr22_40kb A_HindIII_rep2_chr22_40kb B_HindIII_rep1_chr22_40kb", "A A B"),
        (
            "H_untreated_HIC001_c1 H_untreated_HIC004_c1 H_auxin_HIC008_c1 H_auxin_HIC012_c1",
            "untreated untreated auxin auxin",
        ),
        ("GM_primary_50kb GM_replicate_50kb IMR_primary_50kb", "GM GM IMR"),
        ("rec_20min_50kb ctl_lib01_100kb ctl_lib02_100kb", "rec_20min ctl_lib ctl_lib"),
        # None of these are replicates.
        ("H1 H9 HeLa", "H1 H9 HeLa"),
        ("HEK293 HCT116 IMR90", "HEK293 HCT116 IMR90"),
        ("GM19238 GM19239 HG00512 HG00513", "GM19238 GM19239 HG00512 HG00513"),
        ("rec_20min rec_40min rec_60min", "20min 40min 60min"),
        ("wt_day1 wt_day2 ko_day1 ko_day2", "wt_day1 wt_day2 ko_day1 ko_day2"),
        ("repair repressed", "repair repressed"),
        ("rep1 rep2", "rep1 rep2"),
        ("alone", "alone"),
        ("", ""),
    ],
)
def test_conditions_are_guessed_from_names(names, conditions):
    guessed = guessed_conditions(names.split())
    assert [name.replace(" ", "_") for name in guessed] == conditions.split()


def test_a_control_is_the_reference():
    assert guessed_reference(["auxin", "Untreated", "wt"]) == "Untreated"
    assert guessed_reference(["growth", "arrest"]) == "growth"


def test_single_cells_are_not_taken_for_replicates():
    assert names_replicates(["wt_rep1", "wt_rep2", "ko_R1"])
    assert not names_replicates(["GM1", "GM2", "PBMC1", "PBMC2"])
