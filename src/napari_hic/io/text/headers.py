"""The names that headers give to columns, as the words of ``columns=``."""

from napari_hic.io.text.table import Table

_PLACES = {
    "chrom": "chrom chr chromosome seqnames seqname chromosomename contig",
    "start": "start chromstart fromcoord txstart startbp startposition begin from startpos",
    "end": "end chromend tocoord txend endbp endposition stop to endpos",
    "pos": "pos position coord",
}
_SIDES = {
    "1": "{}1 {}a bin1{} anchor1{} left{} {}left",
    "2": "{}2 {}b bin2{} anchor2{} right{} {}right",
}
_NAMES = {
    **{word: names.split() for word, names in _PLACES.items()},
    **{
        word + side: [form.format(name) for form in forms.split() for name in names.split()]
        for word, names in _PLACES.items()
        for side, forms in _SIDES.items()
    },
    "bin1": ["bin1id", "bin1", "bina", "binx", "idfraga", "i", "x", "row"],
    "bin2": ["bin2id", "bin2", "binb", "biny", "idfragb", "j", "y", "col"],
    "count": [
        *("count", "counts", "contacts", "contactcount", "if", "value"),
        *("ncontact", "ncontacts", "n", "freq", "frequency", "reads"),
    ],
    "cell": ["cellname", "cell", "cellid", "cellbarcode", "barcode"],
    "name": [
        *("genename", "genesymbol", "symbol", "name2", "name", "gene", "tag", "label"),
        *("community", "compartment", "subcompartment", "class", "state", "type"),
    ],
    "value": ["signalvalue", "value", "signal", "e1", "pc1", "eigenvector", "score", "confidence"],
    "strand": ["strand"],
    "color": ["itemrgb", "color", "rgb"],
    "summit": ["peak"],
    "exon_sizes": ["blocksizes", "exonsizes"],
    "exon_starts": ["blockstarts", "chromstarts"],
}
_JUICER = {"start1": "x1", "end1": "x2", "start2": "y1", "end2": "y2"}


def named_columns(table: Table, *words: str) -> dict[str, int]:
    """Where the header puts these words, or any. The likeliest name of each wins."""
    found = {word: table.named(*_NAMES[word], _JUICER.get(word, word)) for word in words or _NAMES}
    return {word: at for word, at in found.items() if at is not None}
