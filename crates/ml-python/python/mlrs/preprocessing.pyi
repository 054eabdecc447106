# Written by `cargo xtask python stubs`.
from . import MinMaxScaler as MinMaxScaler
from . import OneHotEncoder as OneHotEncoder
from . import OrdinalEncoder as OrdinalEncoder
from . import PolynomialFeatures as PolynomialFeatures
from . import RobustScaler as RobustScaler
from . import StandardScaler as StandardScaler
from . import TargetEncoder as TargetEncoder
