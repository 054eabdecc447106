# Written by `cargo xtask python stubs`.
from . import AdaBoostClassifier as AdaBoostClassifier
from . import AdaBoostRegressor as AdaBoostRegressor
from . import BaggingClassifier as BaggingClassifier
from . import BaggingRegressor as BaggingRegressor
from . import ExtraTreesClassifier as ExtraTreesClassifier
from . import ExtraTreesRegressor as ExtraTreesRegressor
from . import GradientBoostingClassifier as GradientBoostingClassifier
from . import GradientBoostingRegressor as GradientBoostingRegressor
from . import HistGradientBoostingClassifier as HistGradientBoostingClassifier
from . import HistGradientBoostingRegressor as HistGradientBoostingRegressor
from . import RandomForestClassifier as RandomForestClassifier
from . import RandomForestRegressor as RandomForestRegressor
from . import StackingClassifier as StackingClassifier
from . import StackingRegressor as StackingRegressor
from . import VotingClassifier as VotingClassifier
from . import VotingRegressor as VotingRegressor
