"""Trains a tree of the given depth on scikit-learn's digits, writes digits.csv and prints scikit-learn's scores."""

import json
import sys
from pathlib import Path

from sklearn import metrics
from sklearn.datasets import load_digits
from sklearn.model_selection import train_test_split
from sklearn.tree import DecisionTreeClassifier

train, test, known, truth = train_test_split(*load_digits(return_X_y=True), random_state=0)
predicted = DecisionTreeClassifier(max_depth=int(sys.argv[1]), random_state=0).fit(train, known).predict(test)
Path("digits.csv").write_text("y_true,y_pred\n" + "".join(f"{a},{b}\n" for a, b in zip(truth, predicted, strict=True)))
scores = {
    "accuracy": metrics.accuracy_score(truth, predicted),
    "f1": metrics.f1_score(truth, predicted, average="macro"),
    "mcc": metrics.matthews_corrcoef(truth, predicted),
    "cohen_kappa": metrics.cohen_kappa_score(truth, predicted),
    "r2": metrics.r2_score(truth, predicted),
}
print(json.dumps(scores))
