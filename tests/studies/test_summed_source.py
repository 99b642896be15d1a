import napari_hic as hic
from napari_hic.studies.running.summed_source import SummedSource


def test_a_band_of_summed_replicates_holds_and_names_them_all(monkeypatch):
    monkeypatch.setattr("napari_hic.model.source._LEAST_STRIPE_ROWS", 1)
    sources = [hic.open_source(hic.sample_path(f"conditions/control_rep{n}.cool")) for n in (1, 2)]
    summed = SummedSource.of(sources)
    bins = summed.bins("chrB")
    band = summed.read_band(bins, 20)
    assert band.reach == 20
    assert (band.band(20) == sum(one.read(bins).band(20) for one in sources)).all()
    assert hic.replay_script(band) == hic.replay_script(summed.read(bins))
