"""Tables that are hard to write."""

import numpy as np
import pandas as pd

from choicescope.results import Column, Table

LATIN = ["=SUM(A1)", "<b>", "50% & $_", "[x]", "*a", "#1 {a} ~^\\|", "a--b", "<r>x</r>", "007"]
FOREIGN = ["مرحبا بالعالم", "你好，世界", "Привет"]
CONTROL = ["a\x07b", "_x0041_", "two\nlines", "tab\there"]


def texts(values, title="Texts", notes=()):
    frame = pd.DataFrame({"subject": values, "x": np.arange(len(values)) / 3})
    return Table("texts", title, frame, {"subject": Column(title)}, notes)


def models(count=2):
    """Side by side, with counts and a log-likelihood at the foot."""
    frame = {"term": ["Risk aversion γ", "Female", "Noise μ ≥ 0", "Choices", "Log-likelihood"]}
    columns = {"term": Column("")}
    for at in range(1, count + 1):
        frame[f"estimate_{at}"] = [0.45671, -0.0123, 12.345, 7928, -4512.34]
        frame[f"se_{at}"] = [0.0304, 0.04, 6.9, np.nan, np.nan]
        frame[f"p_{at}"] = [1e-40, 0.76, 0.074, np.nan, np.nan]
        columns[f"estimate_{at}"] = Column(f"Model {at}", error=f"se_{at}", p_value=f"p_{at}")
    return Table("models", "Pooled, α × β²", pd.DataFrame(frame), columns, ("Clustered.",))


def large(rows=120, columns=25):
    values = np.random.default_rng(1).normal(size=(rows, columns)) * 10.0 ** (
        np.arange(columns) % 7
    )
    frame = pd.DataFrame(values, columns=[f"x{at}" for at in range(columns)])
    labels = {name: Column(f"Mean welfare cost {name}", "DKK") for name in frame}
    frame.insert(0, "subject", [f"s{at}" for at in range(rows)])
    frame["note"] = ["A remark that runs on for quite a while. " * 3, "W" * 70] * (rows // 2)
    return Table("large", "Long and wide", frame, labels, ("The last word.",))
