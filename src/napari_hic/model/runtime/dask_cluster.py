"""Running the analyses on a Dask cluster."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

from napari_hic.model.errors import HicError
from napari_hic.model.runtime.parallel import using_client

_LARGE_GRAPH_WARNING = "distributed.admin.large-graph-warning-threshold"


@contextmanager
def on_cluster(client: Any) -> Iterator[None]:
    """Inside ``with``, chromosomes, settings and cells go to a Dask cluster. No result changes.

    Parameters
    ----------
    client
        A ``distributed.Client``, or the address of a scheduler. Its workers need this version of
        napari-hic, and the files under the same paths.

    Returns
    -------
    context manager
        Use it in a ``with`` statement.

    Examples
    --------
    >>> from distributed import Client
    >>> with Client(processes=False, dashboard_address=None) as client, hic.on_cluster(client):
    ...     found = hic.each_chromosome(hic.normalize, hic.sample_path(), bin_size=250_000)
    >>> [one.value.chrom for one in found]
    ['chrA', 'chrB']
    """
    try:
        import dask
        import distributed
    except ImportError:
        raise HicError('A cluster needs Dask: install with the extra "cluster".') from None
    with ExitStack() as stack:
        if isinstance(client, str):
            if not client.strip():  # Dask would start a cluster of its own.
                raise HicError("The address of the Dask scheduler is empty.")
            try:
                client = stack.enter_context(distributed.Client(client, set_as_default=False))
            except (OSError, ValueError) as error:
                raise HicError(f"No Dask scheduler answers at {client} ({error}).") from None
        elif not isinstance(client, distributed.Client):
            raise HicError(f"Give a Dask client or an address, not {type(client).__name__} data.")
        # A sweep's map is sent once for all its settings, which Dask takes for a mistake.
        stack.enter_context(dask.config.set({_LARGE_GRAPH_WARNING: "100 GB"}))
        stack.enter_context(using_client(client))
        yield
