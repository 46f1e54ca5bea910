"""Groups of rows that lie close together, with clear space around them."""

import numpy as np

from pcos_automl.data.audit.groups import connect
from pcos_automl.data.audit.profiles import Profiles, nearest
from pcos_automl.measures.arrays import Floats, Ints

_LINKS_EACH = 32


def join_close_rows(profiles: Profiles, labels: Ints, groups: Ints) -> Ints | None:
    """Single linkage, cut where the lengths of the links have a gap. None if they have none."""
    from scipy.sparse import coo_array, csgraph

    rows, count = profiles.measured_rows, len(groups)
    found = nearest(profiles.points, rows, rows, groups)
    # Equal rows and nearly equal ones must not look like two kinds of link.
    floor = 0.1 * np.sqrt(profiles.scores.shape[1])
    lengths = np.hypot(found.distances[:, :_LINKS_EACH], floor, dtype=float)
    ends = (
        np.broadcast_to(rows[:, None], lengths.shape).ravel(),
        found.rows[:, :_LINKS_EACH].ravel(),
    )
    # A row of a very large group may have fewer neighbours outside it. Length 0 is no link.
    weights = np.nan_to_num(lengths, posinf=0).ravel()
    # In SciPy 1.14 the spanning tree takes 32-bit indices only.
    links = coo_array((weights, np.array(ends, dtype=np.int32)), (count, count))
    links.eliminate_zeros()
    tree = csgraph.minimum_spanning_tree(links).tocoo()
    if (cut := _gap(np.sort(np.log(tree.data)))) is None:
        return None
    short = np.log(tree.data) < cut
    graph = coo_array((tree.data[short], (tree.row[short], tree.col[short])), (count, count))
    joined = connect([groups, csgraph.connected_components(graph, directed=False)[1]], count)
    sizes = np.bincount(joined)
    # A gap may also lie between the patterns of yes/no answers, each of which many patients have.
    # Such groups mix the outcomes far more than nearest neighbours do.
    others = np.bincount(joined, labels)[joined]
    others = np.where(labels == 1, sizes[joined] - others, others)
    grouped = sizes[joined[rows]] > 1
    mixed = (others / np.maximum(sizes[joined] - 1, 1))[rows][grouped].mean()
    unavoidable = (labels[found.rows[:, 0]] != labels[rows])[grouped].mean()
    is_pure = mixed <= unavoidable + 0.15 * 2 * labels.var()
    return joined if is_pure and sizes.max() <= count / 10 else None


def _gap(lengths: Floats) -> float | None:
    """A place in a stretch of the sorted log lengths that is all but empty."""
    cuts = np.arange(lengths[0], lengths[-1], 0.02)
    below, above = lengths.searchsorted(cuts - 0.1), len(lengths) - lengths.searchsorted(cuts + 0.1)
    crowding = (1 + len(lengths) - below - above) / np.maximum(np.minimum(below, above), 1)
    if not len(cuts) or crowding.min() > 0.1:
        return None
    # The longest of the good cuts, because joining two patients costs less than splitting one.
    return float(cuts[crowding <= 2 * crowding.min()][-1])
