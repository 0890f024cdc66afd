from pathlib import Path
from typing import Annotated

from simcluster.cli.inputs import open_catalog
from simcluster.cli.messages import log
from simcluster.cli.outputs import check_outputs
from simcluster.cli.shared import (
    Building,
    Catalog,
    Reading,
    option,
)
from simcluster.tables.wording import counted


def export_vectors(
    catalog: Catalog,
    *,
    output: Annotated[
        Path,
        option("-o", "--output", value="FILE", help="word2vec text (.txt, .vec) or word2vec binary (.bin)."),
    ],
    reading: Reading,
    building: Building,
) -> None:
    """Write the word vectors as fitted to a catalogue, for gensim's load_word2vec_format.

    Example: `simcluster export-vectors products.csv -o vectors.txt`
    """
    from simcluster.tables.destinations import atomic, check_destination

    check_destination(output, (".txt", ".vec", ".bin"))
    check_outputs([catalog, building.vectors, building.brands], output, suffixes=[output.suffix.lower()])
    vectors = open_catalog(catalog, reading, building).word_vectors()
    with atomic(output) as temporary:
        vectors.save_word2vec_format(str(temporary), binary=output.suffix.lower() == ".bin")
    log.info("Wrote %s of %d dimensions to %s.", counted(len(vectors), "word"), vectors.vector_size, output)
