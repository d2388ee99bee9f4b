from . import reference
from .spies import MakeModel


def accuracies(model, X, y, folds):
    """The model goes by name, so that the result can be remembered and recorded."""
    return reference.cross_val_scores(MakeModel(model), X, y, folds)


def best_names(models, X, y, folds):
    means = {name: accuracies(model, X, y, folds).mean() for name, model in models.items()}
    return [name for name, mean in means.items() if mean >= max(means.values()) - 1e-9]
