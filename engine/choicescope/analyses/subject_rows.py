"""What tables with a row a subject have in common."""

from collections.abc import Collection

import pandas as pd


def with_covariates(
    frame: pd.DataFrame, covariates: pd.DataFrame, reserved: Collection[str] = ()
) -> pd.DataFrame:
    """The covariates come last. One whose name is taken, or `reserved`, gets a longer one."""
    frame = frame.copy()
    for name, values in covariates.items():
        heading = str(name)
        while heading in frame or heading in reserved:
            heading += "_covariate"
        frame[heading] = values.to_numpy()
    return frame
