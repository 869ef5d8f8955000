"""scikit-learn's side of ranker.mjs. Each line in is a task as JSON, and each line out its models' chances."""

import json
import sys
from typing import Any

import numpy as np
from sklearn.compose import make_column_transformer
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler


def chances(task: dict[str, Any], model: Any) -> list[float]:
    categories = [index for index, cell in enumerate(task["train"][0]) if isinstance(cell, str)]
    encoder = OneHotEncoder(handle_unknown="ignore", sparse_output=False)
    columns = make_column_transformer((encoder, categories), remainder=StandardScaler())
    fitted = make_pipeline(columns, model).fit(np.array(task["train"], dtype=object), task["labels"])
    return [float(chance) for chance in fitted.predict_proba(np.array(task["test"], dtype=object))[:, 1]]


for line in sys.stdin:
    given = json.loads(line)
    models = {
        "logistic regression": LogisticRegression(max_iter=1000),
        "gradient boosting": HistGradientBoostingClassifier(random_state=1),
        "boosting, stopped early": HistGradientBoostingClassifier(early_stopping=True, random_state=1),
    }
    print(json.dumps({name: chances(given, model) for name, model in models.items()}), flush=True)
