"""A fitted forest as plain arrays, which can be scored, sent to a worker and stored."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Self

import numpy as np

from ecumene.geo.grid import Array
from ecumene.ml.distinct import distinct_rows
from ecumene.ml.model_file import pack, refusing, unpack
from ecumene.ml.walk import Nodes, leaf_sums

FORMAT = "ecumene-forest-1"
WORTH_A_SEARCH = 20_000  # rows × trees, below which repeated rows are simply walked again
FEW_COVARIATES = 5  # with more, a cell is more like its neighbours than like the rest of its leaf
NODE_TYPES = {
    "roots": np.uint32,
    "columns": np.uint32,
    "thresholds": np.float32,
    "children": np.uint32,
    "values": np.float64,
}


@dataclass(frozen=True, eq=False)
class Forest:
    """The nodes of all trees, end to end. A row goes right if it is above the node's threshold."""

    roots: Array
    columns: Array  # twice the covariate's position, plus 1 if missing values go right
    thresholds: Array  # infinite at a leaf
    children: Array  # the left child, followed by the right one; a leaf is its own child
    values: Array  # [output, node]: the mean response, or the share of each class
    width: int  # covariates in a row
    classes: list[Any] | None = None  # None for a regression
    metadata: dict[str, Any] = field(default_factory=dict)

    @classmethod
    def from_sklearn(cls, model: Any) -> Self:
        """From a fitted forest of regression or classification trees with one response."""
        trees = [estimator.tree_ for estimator in model.estimators_]
        roots = np.cumsum([0] + [tree.node_count for tree in trees[:-1]])
        columns, thresholds, children, values = zip(*map(_renumbered, trees, roots), strict=True)
        return cls(
            roots.astype(np.uint32),
            np.concatenate(columns).astype(np.uint32),
            np.concatenate(thresholds),
            np.concatenate(children).astype(np.uint32),
            np.ascontiguousarray(np.concatenate(values).T),
            model.n_features_in_,
            model.classes_.tolist() if hasattr(model, "classes_") else None,
        )

    def __len__(self) -> int:
        return len(self.roots)

    def subset(self, trees: Any) -> Self:
        """The forest of some of the trees, chosen by any NumPy index."""
        return replace(self, roots=self.roots[trees])

    def predict(self, rows: Array) -> Array:
        """scikit-learn's `predict` as [row], or for classes its `predict_proba` as [row, class].

        It runs on one core without the GIL, and is fastest when neighbouring rows are alike.
        Rows that are the same to the forest are scored once.
        """
        return self.predict_trees(rows, 1)[0]

    def predict_trees(self, rows: Array, groups: int | None = None) -> Array:
        """Like `predict`, with a first axis for each tree, or each of `groups` groups of trees."""
        groups = min(groups or len(self), len(self))
        rows = np.ascontiguousarray(rows, np.float32)
        if rows.ndim != 2 or rows.shape[1] != self.width:
            raise ValueError(f"the forest takes rows of {self.width} covariates, not {rows.shape}")
        copies: Array | slice = slice(None)
        if len(self) >= 10 and len(self) * len(rows) >= WORTH_A_SEARCH:
            rows, copies = distinct_rows(rows, self._range)
            if self.width <= FEW_COVARIATES:
                order = self._alike_together(rows)
                rows, copies = rows.take(order, axis=0), _inverse(order)[copies]
        totals = leaf_sums(rows, self.roots, self._nodes, self.values, groups)
        totals /= np.bincount(np.arange(len(self)) % groups)[:, None, None]
        totals = totals[:, :, copies]
        return totals[:, 0] if self.classes is None else totals.transpose(0, 2, 1)

    @property
    def _nodes(self) -> Nodes:
        return self.columns, self.thresholds, self.children

    def _alike_together(self, rows: Array) -> Array:
        """An order of rows. With few covariates, those that share two trees' leaves share most."""
        leaves = leaf_sums(rows, self.roots[:2], self._nodes, self._numbers, 2)[:, 0]
        return np.lexsort(leaves.astype(np.uint32).astype(np.uint16))

    @cached_property
    def _numbers(self) -> Array:
        return np.arange(len(self.children), dtype=float)[None]

    @cached_property
    def _range(self) -> tuple[Array, Array]:
        """For each covariate, the values beyond which all others take the same branches."""
        lowest, highest = (np.full(self.width, x, np.float32) for x in (np.inf, -np.inf))
        splits = self.thresholds < np.inf
        np.minimum.at(lowest, self.columns[splits] // 2, self.thresholds[splits])
        np.maximum.at(highest, self.columns[splits] // 2, self.thresholds[splits])
        with np.errstate(over="ignore"):
            return lowest, np.nextafter(highest, np.inf)

    def to_bytes(self, metadata: dict[str, Any] | None = None) -> bytes:
        """A safetensors file. `metadata` is anything that JSON can hold."""
        about = {
            "format": FORMAT,
            "width": self.width,
            "classes": self.classes,
            "metadata": self.metadata if metadata is None else metadata,
        }
        return pack({name: getattr(self, name) for name in NODE_TYPES}, about)

    @classmethod
    def from_bytes(cls, data: bytes) -> Self:
        """Read what `to_bytes` wrote, with its `metadata`. No code in the file is run."""
        with refusing("not a forest saved by Ecumene, or a damaged one; export it again"):
            arrays, about = unpack(data)
            if about.pop("format") != FORMAT or not (forest := cls(**arrays, **about))._is_sound():
                raise ValueError
        return forest

    def _is_sound(self) -> bool:
        """Whether every walk stays within the arrays and ends: compiled code checks neither."""
        count = len(self.children)
        own = np.arange(count)
        return bool(
            all(getattr(self, name).dtype == kind for name, kind in NODE_TYPES.items())
            and self.columns.shape == self.thresholds.shape == self.children.shape == (count,)
            and self.values.shape == (len(self.classes or [0]), count)
            and self.roots.ndim == 1
            and self.roots.max() < count
            and isinstance(self.width, int)
            and self.columns.max() < 2 * self.width
            and np.isfinite(self.values).all()
            and np.where(
                self.children == own,
                self.thresholds == np.inf,
                (own < self.children) & (self.children < count - 1),
            ).all()
        )


def _inverse(order: Array) -> Array:
    places = np.empty_like(order)
    places[order] = np.arange(len(order))
    return places


def _renumbered(tree: Any, root: int) -> tuple[Array, Array, Array, Array]:
    """One scikit-learn tree, renumbered from `root` so that siblings are neighbours."""
    splits = tree.children_left >= 0
    pairs = np.column_stack([tree.children_left, tree.children_right])[splits]
    order = np.append(0, pairs)
    number = np.argsort(order)
    children = np.where(splits, number[tree.children_left], number) + root
    columns = np.where(splits, 2 * tree.feature + (tree.missing_go_to_left == 0), 0)

    # Rounding a threshold down to float32 changes no comparison with a float32.
    exact = np.minimum(tree.threshold, np.finfo(np.float32).max)
    nearest = exact.astype(np.float32)
    thresholds = np.where(nearest > exact, np.nextafter(nearest, -np.inf), nearest)
    thresholds[~splits] = np.inf
    return columns[order], thresholds[order], children[order], tree.value[order, 0]
