"""Samples: the maps of several conditions, each with a name, on common bins."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from napari_hic.matrix.correlation import same_bins
from napari_hic.model.contacts import ContactMap
from napari_hic.model.errors import HicError
from napari_hic.model.region import chrom_key, format_length

Conditions = Mapping[str, Sequence[ContactMap] | Mapping[str, ContactMap]]
"""By condition, its replicates: a list of maps, or maps by their samples' names."""

_ALIKE_BY_CHANCE = 20  # Pixels.


@dataclass(frozen=True)
class Sample:
    name: str
    condition: str
    contacts: ContactMap


def samples_of(conditions: Conditions) -> list[Sample]:
    """In the order given. Refuses, by name, a sample that is not counts on the first one's bins."""
    if not isinstance(conditions, Mapping):
        raise HicError('Give the maps by condition, as in {"wt": [map1, map2], "ko": [map3]}.')
    samples = [
        Sample(name, str(condition), contacts)
        for condition, maps in conditions.items()
        for name, contacts in _by_name(str(condition), maps).items()
    ]
    for at, sample in enumerate(samples):
        _check_counts(sample)
        _check_bins(sample, samples[0])
        for earlier in samples[:at]:
            _check_distinct(sample, earlier)
    return samples


def _by_name(condition: str, maps: object) -> dict[str, ContactMap]:
    maps = [maps] if isinstance(maps, ContactMap) else maps
    if isinstance(maps, Mapping) and maps:
        return {str(name): contacts for name, contacts in maps.items()}
    if isinstance(maps, Sequence) and maps:
        return {f"{condition} {number}": one for number, one in enumerate(maps, 1)}
    raise HicError(f"The condition “{condition}” has no maps.")


def _check_counts(sample: Sample) -> None:
    if sample.contacts.kind != "counts":
        held = "normalized" if sample.contacts.kind == "stored" else sample.contacts.kind
        raise HicError(
            f"“{sample.name}” holds {held} values. Comparing conditions needs the raw counts of "
            "reads, because they tell how large the noise is."
        )


def _check_bins(sample: Sample, first: Sample) -> None:
    own, wanted = sample.contacts.bins, first.contacts.bins
    if own.bin_size != wanted.bin_size:
        raise HicError(
            f"“{sample.name}” has bins of {format_length(own.bin_size)}, but “{first.name}” has "
            f"bins of {format_length(wanted.bin_size)}. Read all samples at one bin size."
        )
    if not same_bins(own, wanted):
        is_whole = chrom_key(own.chrom) == chrom_key(wanted.chrom) and own.start == wanted.start
        raise HicError(
            f"“{sample.name}” covers {own.region}, but “{first.name}” covers {wanted.region}."
            + " Was it mapped to another assembly?" * is_whole
        )


def _check_distinct(sample: Sample, other: Sample) -> None:
    """A map that counts twice would pass for a replicate without any noise."""
    if sample.name == other.name:
        raise HicError(f"Two samples are named “{sample.name}”.")
    own, its = sample.contacts.upper, other.contacts.upper
    is_alike = own.nnz == its.nnz and (own.indptr == its.indptr).all()
    # The smallest scaffolds have so few reads that two libraries can be alike by chance.
    if is_alike and own.nnz > _ALIKE_BY_CHANCE and (own.data == its.data).all():
        raise HicError(f"“{sample.name}” has the very same reads as “{other.name}”.")
