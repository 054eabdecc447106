# Written by `cargo xtask python stubs`.
from . import BayesianRidge as BayesianRidge
from . import ElasticNet as ElasticNet
from . import GammaRegressor as GammaRegressor
from . import Lasso as Lasso
from . import LinearRegression as LinearRegression
from . import LogisticRegression as LogisticRegression
from . import Perceptron as Perceptron
from . import PoissonRegressor as PoissonRegressor
from . import Ridge as Ridge
from . import TweedieRegressor as TweedieRegressor
