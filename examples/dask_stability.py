"""Spread the null replicates of `cluster_stability` over Dask workers.

Each replicate has its own random stream, so the result is that of one call, bit for bit.
"""

from itertools import pairwise
from typing import Any

import numpy as np
import verikern
from distributed import Client, LocalCluster
from numpy.typing import NDArray


def spread_stability(
    client: Client, x: NDArray[np.float64], *, parts: int, n_null: int = 99, **options: Any
) -> verikern.ClusterStability:
    """As `verikern.cluster_stability(x, n_null=n_null, **options)`, in up to `parts` tasks."""
    data = client.scatter(x)
    edges = sorted({n_null * part // parts for part in range(parts + 1)})
    futures = [
        client.submit(
            verikern.cluster_stability, data, first_null=first, n_null=end - first, **options
        )
        for first, end in pairwise(edges)
    ]
    return verikern.combine_stability(client.gather(futures))


def main() -> None:
    x = verikern.Generator(1).standard_normal((120, 2))
    x[:60] += 6
    with (
        LocalCluster(host="127.0.0.1", dashboard_address=None) as cluster,
        Client(cluster) as client,
    ):
        result = spread_stability(client, x, parts=4, seed=7)
    print(f"{result.labels.max() + 1} clusters; p = {result.p_value} against one Gaussian")


if __name__ == "__main__":
    main()
