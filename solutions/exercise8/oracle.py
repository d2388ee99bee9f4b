from . import reference
from .spies import MakeModel


def curves(X, y, folds, sizes):
    """Takes no model, so that the result can be remembered."""
    return reference.learning_curve(MakeModel(), X, y, folds, sizes)
