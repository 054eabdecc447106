# Written by `cargo xtask python stubs`.
from . import BernoulliNB as BernoulliNB
from . import CategoricalNB as CategoricalNB
from . import GaussianNB as GaussianNB
from . import MultinomialNB as MultinomialNB
