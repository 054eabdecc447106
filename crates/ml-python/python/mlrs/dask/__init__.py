"""Fitting and predicting on a Dask DataFrame: past one machine, and past memory."""

try:
    import distributed  # noqa: F401
except ImportError as error:
    raise ImportError('mlrs.dask needs Dask: pip install "mlrs[dask]"') from error

from ._engine import Traffic
from ._fit import cross_validate, fit
from ._predict import predict

__all__ = ["Traffic", "cross_validate", "fit", "predict"]
