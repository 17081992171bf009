"""Boosted trees in the form of a forest, which can be stored and is scored faster."""

from types import SimpleNamespace
from typing import Any

import numpy as np

from ecumene.ml.forest import Forest


def as_forest(booster: Any) -> Forest:
    """Its `predict` is the `decision_function` of a binary HistGradientBoostingClassifier."""
    rounds = [predictor.nodes for [predictor] in booster._predictors]
    start = booster._baseline_prediction.item()

    def tree(nodes: Any) -> SimpleNamespace:
        return SimpleNamespace(
            node_count=len(nodes),
            children_left=np.where(nodes["is_leaf"], -1, nodes["left"].astype(int)),
            children_right=nodes["right"].astype(int),
            feature=nodes["feature_idx"],
            threshold=nodes["num_threshold"],
            missing_go_to_left=nodes["missing_go_to_left"],
            # A forest takes the mean of its trees, where boosting adds them up.
            value=(start + len(rounds) * nodes["value"])[:, None, None],
        )

    trees = [SimpleNamespace(tree_=tree(nodes)) for nodes in rounds]
    width = booster.n_features_in_
    return Forest.from_sklearn(SimpleNamespace(estimators_=trees, n_features_in_=width))
