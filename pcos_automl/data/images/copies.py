"""Group the images that are copies of one scan.

Matching every pair would take hours, so each image is matched with those that share most of its
visual words (Sivic and Zisserman 2003). A backbone's embedding is a poor guide to them: a rotated
copy often lies further from its original than dozens of other scans do.
"""

import hashlib
import pickle
import tempfile
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

import numpy as np
from scipy import sparse
from scipy.cluster.hierarchy import DisjointSet
from sklearn.feature_extraction.text import TfidfTransformer

from pcos_automl.data.images.cache import ArrayCache
from pcos_automl.data.images.matching import (
    MIN_AGREEMENT,
    Sketch,
    agreement,
    mirror,
    one_thread,
    sketch,
)
from pcos_automl.data.images.progress import progress
from pcos_automl.data.images.scans import Scan
from pcos_automl.measures.arrays import Ints

NEIGHBOURS = 6
WORD_BITS = 24
WORDS_PER_KEYPOINT = 8
PLANES = np.random.default_rng(0).normal(size=(128, WORDS_PER_KEYPOINT * WORD_BITS))
CACHE = ArrayCache("copies")


def find_sources(scans: Sequence[Scan]) -> Ints:
    """For each image, the number of the scan that it shows, from 0 without gaps."""
    by_digest = {scan.digest: scan for scan in scans}
    digests, positions = np.unique([scan.digest for scan in scans], return_inverse=True)
    key = hashlib.sha256("".join(digests).encode()).hexdigest()
    sources = CACHE.get(key)
    if sources is None:
        sources = _group([by_digest[digest] for digest in digests])
        CACHE.put(key, sources)
    return np.asarray(sources[positions], np.int64)


def _group(scans: Sequence[Scan]) -> Ints:
    # Sketches wait on disk, so that memory does not grow with the number of images.
    with tempfile.TemporaryDirectory() as folder, one_thread():
        words = []
        for index, scan in enumerate(progress(scans, "Looking for copies")):
            drawn = sketch(scan)
            Path(folder, str(index)).write_bytes(pickle.dumps(drawn))
            words.append(_words(drawn))

        def load(index: int) -> Sketch:
            drawn: Sketch = pickle.loads(Path(folder, str(index)).read_bytes())
            return drawn

        return _link(_weigh(words), lambda i, j: agreement(load(i), load(j)) >= MIN_AGREEMENT)


def _words(drawn: Sketch) -> Ints:
    """Hash each descriptor by random planes, so that a keypoint and its copy often collide."""
    if not len(drawn.points):
        return np.empty(0, np.int32)
    either_way = np.sqrt(drawn.descriptors, dtype=float) + np.sqrt(mirror(drawn.descriptors))
    sides = (either_way - either_way.mean(0)) @ PLANES > 0
    codes = sides.reshape(-1, WORDS_PER_KEYPOINT, WORD_BITS) @ (1 << np.arange(WORD_BITS))
    return np.unique(codes * WORDS_PER_KEYPOINT + np.arange(WORDS_PER_KEYPOINT)).astype(np.int32)


def _weigh(words: Sequence[Ints]) -> sparse.csr_array:
    """A row of word weights for each image. Words that many images share count for little."""
    vocabulary, columns = np.unique(np.concatenate(words), return_inverse=True)
    starts = np.cumsum([0, *map(len, words)])
    shape = len(words), max(len(vocabulary), 1)
    counts = sparse.csr_array((np.ones(len(columns), np.float32), columns, starts), shape=shape)
    return sparse.csr_array(TfidfTransformer().fit_transform(counts, None))


def _link(weights: sparse.csr_array, same: Callable[[int, int], bool]) -> Ints:
    """Join matching neighbours, until no image has a match among its nearest in other groups."""
    count = weights.shape[0]
    groups, tried = DisjointSet(range(count)), set()
    roots, changed = np.arange(count), np.arange(count)
    while len(changed):
        for pair in _neighbours(weights, roots, changed):
            if pair not in tried and not groups.connected(*pair) and same(*pair):
                groups.merge(*pair)
            tried.add(pair)
        # Many copies of a scan fill each other's lists, so those that grew must look again.
        before = np.bincount(roots)[roots]
        roots = np.array([groups[index] for index in range(count)])
        changed = np.flatnonzero(np.bincount(roots)[roots] > before)
    return np.unique(roots, return_inverse=True)[1]


def _neighbours(weights: sparse.csr_array, roots: Ints, rows: Ints) -> Iterator[tuple[int, int]]:
    by_word = weights.T.tocsr()
    for row in rows.tolist():
        similarity = (weights[[row]] @ by_word).toarray()[0]
        others = np.flatnonzero(roots != roots[row])
        for other in others[np.argsort(-similarity[others], kind="stable")[:NEIGHBOURS]].tolist():
            yield min(row, other), max(row, other)
