# Written by `cargo xtask python stubs`.
from . import BayesianRidge as BayesianRidge
from . import ElasticNet as ElasticNet
from . import ElasticNetCV as ElasticNetCV
from . import GammaRegressor as GammaRegressor
from . import Lasso as Lasso
from . import LassoCV as LassoCV
from . import LinearRegression as LinearRegression
from . import LogisticRegression as LogisticRegression
from . import LogisticRegressionCV as LogisticRegressionCV
from . import Perceptron as Perceptron
from . import PoissonRegressor as PoissonRegressor
from . import Ridge as Ridge
from . import RidgeCV as RidgeCV
from . import TweedieRegressor as TweedieRegressor
