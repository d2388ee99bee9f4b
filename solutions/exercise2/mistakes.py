import numpy as np

from grader import mistake

from . import reference


def _squares(X_train, x):
    return np.sum((X_train - x) ** 2, axis=1)


def _bell(squares, tau):
    return np.exp(-squares / (2 * tau**2))


@mistake("gaussian_weights")
def tau_not_squared(X_train, x, tau):
    """The exponent is divided by 2 tau, not by 2 tau². The two agree only at tau = 1."""
    return np.exp(-_squares(X_train, x) / (2 * tau))


@mistake("gaussian_weights")
def missing_factor_two(X_train, x, tau):
    """The exponent is divided by tau², not by 2 tau², so the weights fade too fast."""
    return np.exp(-_squares(X_train, x) / tau**2)


@mistake("gaussian_weights")
def two_squared_with_tau(X_train, x, tau):
    """The exponent is divided by 4 tau², as when the 2 is squared along with tau."""
    return np.exp(-_squares(X_train, x) / (2 * tau) ** 2)


@mistake("gaussian_weights")
def divided_by_tau_alone(X_train, x, tau):
    """The exponent is divided by tau alone. The denominator is 2 tau²."""
    return np.exp(-_squares(X_train, x) / tau)


@mistake("gaussian_weights")
def tau_doubled(X_train, x, tau):
    """The exponent is divided by 4 tau, as when tau is doubled and not squared. A power is `**`."""
    return np.exp(-_squares(X_train, x) / (4 * tau))


@mistake("gaussian_weights")
def multiplied_by_tau(X_train, x, tau):
    """The exponent is multiplied by tau², not divided by it. `/` and `*` work from left to right,
    so the whole denominator needs brackets."""
    return np.exp(-_squares(X_train, x) / 2 * tau**2)


@mistake("gaussian_weights", variants={"fixed": [1, 0.5]})
def tau_ignored(X_train, x, tau, fixed):
    """The weights are those of one fixed bandwidth, whatever tau is. Use the tau you are given."""
    return _bell(_squares(X_train, x), fixed)


# Declared apart, so that `lwr_predict` does not get it: there it looks like reading a global tau.
@mistake("gaussian_weights", like=tau_ignored)
def tau_of_the_sine_example(X_train, x, tau):
    return tau_ignored(X_train, x, tau, fixed=0.1)


@mistake("gaussian_weights")
def distance_not_squared(X_train, x, tau):
    """The exponent holds the distance, not its square. A norm has already taken the root."""
    return _bell(np.sqrt(_squares(X_train, x)), tau)


@mistake("gaussian_weights", like=distance_not_squared)
def absolute_differences(X_train, x, tau):
    return _bell(np.abs(X_train - x).sum(axis=1), tau)


@mistake("gaussian_weights")
def nothing_squared(X_train, x, tau):
    """Neither the distance nor tau is squared in your exponent. Both should be."""
    return np.exp(-np.sqrt(_squares(X_train, x)) / (2 * tau))


@mistake("gaussian_weights")
def distance_squared_twice(X_train, x, tau):
    """The exponent holds the fourth power of the distance. The sum of squared differences is
    already the squared distance."""
    return _bell(_squares(X_train, x) ** 2, tau)


@mistake("gaussian_weights")
def norm_of_squares(X_train, x, tau):
    """You take the norm of differences that are already squared. That is right for one feature
    only. The squared distance is their plain sum."""
    return _bell(np.linalg.norm((X_train - x) ** 2, axis=1), tau)


@mistake("gaussian_weights")
def summed_before_squaring(X_train, x, tau):
    """You add up the differences and then square the total. That is right for one feature only.
    Square each difference first."""
    return _bell(np.sum(X_train - x, axis=1) ** 2, tau)


@mistake("gaussian_weights", like=summed_before_squaring)
def manhattan_squared(X_train, x, tau):
    return _bell(np.abs(X_train - x).sum(axis=1) ** 2, tau)


@mistake("gaussian_weights")
def mean_over_features(X_train, x, tau):
    """You average the squared differences over the features. The squared distance adds them up."""
    return _bell(np.mean((X_train - x) ** 2, axis=1), tau)


@mistake("gaussian_weights")
def first_feature_only(X_train, x, tau):
    """Only the first feature, or the first two, enter the distance. Every column counts."""
    return _bell((X_train[:, 0] - x[0]) ** 2, tau)


@mistake("gaussian_weights")
def positive_exponent(X_train, x, tau):
    """The weights grow with distance, so far rows count most. The exponent has lost its minus
    sign, or the sign was squared away."""
    return _bell(-_squares(X_train, x), tau)


@mistake("gaussian_weights")
def divided_outside_the_exponential(X_train, x, tau):
    """You divide by 2 tau² after taking the exponential. The division belongs in the exponent."""
    return np.exp(-_squares(X_train, x)) / (2 * tau**2)


@mistake("gaussian_weights")
def no_exponential(X_train, x, tau):
    """You return the exponent itself. The weight is e raised to it."""
    return -_squares(X_train, x) / (2 * tau**2)


@mistake("gaussian_weights")
def weights_normalised(X_train, x, tau):
    """The weights are rescaled, to a sum or a maximum of 1. Leave them as the formula gives them: a
    weight depends on its own row alone."""
    weights = reference.gaussian_weights(X_train, x, tau)
    return weights / weights.sum()


@mistake("gaussian_weights", like=weights_normalised)
def largest_weight_is_one(X_train, x, tau):
    squares = _squares(X_train, x)
    return _bell(squares - squares.min(), tau)


@mistake("gaussian_weights")
def density_constant(X_train, x, tau):
    """The weights carry the constant factor of the normal density. Leave it out: a row at the query
    has weight 1."""
    return reference.gaussian_weights(X_train, x, tau) / (tau * np.sqrt(2 * np.pi))


@mistake("gaussian_weights", like=density_constant)
def density_in_several_dimensions(X_train, x, tau):
    return reference.gaussian_weights(X_train, x, tau) / (tau * np.sqrt(2 * np.pi)) ** len(x)


@mistake("gaussian_weights")
def diagonal_matrix(X_train, x, tau):
    """You return the diagonal matrix W. This task asks for just the n weights on its diagonal."""
    return np.diag(reference.gaussian_weights(X_train, x, tau))


@mistake("gaussian_weights")
def summed_over_rows(X_train, x, tau):
    """Your distances combine different rows, as a sum or a norm does with the wrong axis, or with
    none. Each row needs a distance of its own, taken over its features."""
    return _bell(np.sum((X_train - x) ** 2, axis=0), tau)


@mistake("gaussian_weights", like=summed_over_rows)
def summed_over_everything(X_train, x, tau):
    return _bell(np.sum((X_train - x) ** 2), tau)


@mistake("gaussian_weights", like=first_feature_only)
def two_features_only(X_train, x, tau):
    return _bell(_squares(X_train[:, :2], x[:2]), tau)


@mistake("gaussian_weights", variants={"smallest": [0.001, 0.01]})
def small_weights_dropped(X_train, x, tau, smallest):
    """Rows with small weights are left out, or their weights are set to 0. A weight fades smoothly,
    and every row takes part, however far away it is."""
    weights = reference.gaussian_weights(X_train, x, tau)
    return np.where(weights < smallest, 0, weights)


def _with_ones(X):
    return np.column_stack([np.ones(len(X)), X])


@mistake("weighted_least_squares")
def weights_ignored(X, y, w):
    """This is the ordinary least-squares fit, in which every row counts equally. The weights must
    enter both sides of the normal equations."""
    return reference.weighted_least_squares(X, y, np.ones(len(y)))


@mistake("weighted_least_squares")
def weights_squared(X, y, w):
    """Each weight acts twice. Least squares squares whatever multiplies a row, so rows that are
    scaled before an ordinary fit need the square root of their weight."""
    return reference.weighted_least_squares(X, y, w**2)


@mistake("weighted_least_squares")
def root_of_weights(X, y, w):
    """Only the square root of each weight acts. Roots are for scaling the rows before an ordinary
    fit; the normal equations take the weights themselves."""
    return reference.weighted_least_squares(X, y, np.sqrt(w))


@mistake("weighted_least_squares")
def weights_inverted(X, y, w):
    """Rows count by 1 / w, so the lightest count most. Multiply by the weights."""
    return reference.weighted_least_squares(X, y, 1 / w)


@mistake("weighted_least_squares")
def weights_on_one_side(X, y, w):
    """The weights reach X and y unequally. They belong on both sides of the normal equations, once
    on each."""
    return np.linalg.solve(X.T * w @ X, X.T @ y)


@mistake("weighted_least_squares", like=weights_on_one_side)
def only_targets_weighted(X, y, w):
    return np.linalg.solve(X.T @ X, X.T * w @ y)


@mistake("weighted_least_squares", like=weights_on_one_side)
def only_rows_scaled_by_roots(X, y, w):
    return np.linalg.lstsq(X * np.sqrt(w)[:, None], y, rcond=None)[0]


@mistake("weighted_least_squares", like=weights_on_one_side)
def only_rows_scaled(X, y, w):
    return np.linalg.lstsq(X * w[:, None], y, rcond=None)[0]


@mistake("weighted_least_squares", like=weights_on_one_side)
def rows_by_roots_targets_by_weights(X, y, w):
    return np.linalg.lstsq(X * np.sqrt(w)[:, None], y * w, rcond=None)[0]


@mistake("weighted_least_squares", like=weights_on_one_side)
def only_targets_scaled_by_roots(X, y, w):
    return np.linalg.lstsq(X, y * np.sqrt(w), rcond=None)[0]


@mistake("weighted_least_squares")
def no_inverse(X, y, w):
    """You multiply by the matrix XᵀWX. To get theta out of the normal equations, solve the system,
    or multiply by that matrix's inverse."""
    return (X.T * w @ X) @ (X.T * w @ y)


@mistake("weighted_least_squares")
def elementwise_inverse(X, y, w):
    """The matrix XᵀWX is inverted entry by entry, which is right for one column only. On arrays,
    `/` and `** -1` do not invert a matrix: solve the system."""
    return (1 / (X.T * w @ X)) @ (X.T * w @ y)


@mistake("weighted_least_squares")
def columns_fitted_separately(X, y, w):
    """Each coefficient is fitted as if its column were the only one. Columns overlap in what they
    explain, so solve for all of them together."""
    return (X.T * w @ y) / (w @ X**2)


@mistake("weighted_least_squares")
def intercept_added(X, y, w):
    """You fit an intercept as well. Here X is used as given: a caller that wants an intercept adds
    the column of ones itself."""
    return reference.weighted_least_squares(_with_ones(X), y, w)


@mistake("weighted_least_squares", like=intercept_added)
def intercept_added_last(X, y, w):
    return np.roll(intercept_added(X, y, w), -1)


@mistake("weighted_least_squares", like=intercept_added)
def intercept_added_and_dropped(X, y, w):
    return intercept_added(X, y, w)[1:]


@mistake("weighted_least_squares")
def fitted_values(X, y, w):
    """You return the fitted values, one for each row. This task asks for the coefficients."""
    return X @ reference.weighted_least_squares(X, y, w)


@mistake("weighted_least_squares")
def weights_capped(X, y, w):
    """Weights above 1 are cut down to 1. They are not probabilities: a row with weight 2 counts
    like two copies of it."""
    return reference.weighted_least_squares(X, y, np.minimum(w, 1))


@mistake("weighted_least_squares", variants={"strength": [1e-4, 1e-3, 0.01, 0.1, 1]})
def ridge_too_large(X, y, w, strength):
    """A ridge term on the diagonal shrinks your coefficients, so they do not minimise the stated
    error. These systems need none; up to 1e-8 is harmless."""
    return np.linalg.solve(X.T * w @ X + strength * np.eye(X.shape[1]), X.T * w @ y)


# Declared apart, since it is too small for the probes of `lwr_predict` to see.
@mistake("weighted_least_squares", like=ridge_too_large)
def faint_ridge(X, y, w):
    return ridge_too_large(X, y, w, strength=1e-5)


def _lines(
    X_train,
    y_train,
    at,
    tau,
    weigh=reference.gaussian_weights,
    fit=reference.weighted_least_squares,
):
    """The local `theta` around each row of `at`, intercept first."""
    return np.array([fit(_with_ones(X_train), y_train, weigh(X_train, x, tau)) for x in at])


def _predict(X_train, y_train, X_test, tau, **steps):
    return np.sum(_lines(X_train, y_train, X_test, tau, **steps) * _with_ones(X_test), axis=1)


@mistake("lwr_predict")
def no_intercept(X_train, y_train, X_test, tau):
    """Your local lines have no intercept, so each is forced through the origin. Give the training
    rows and the query a constant feature of 1."""
    weights = [reference.gaussian_weights(X_train, x, tau) for x in X_test]
    thetas = [reference.weighted_least_squares(X_train, y_train, w) for w in weights]
    return np.sum(thetas * X_test, axis=1)


@mistake("lwr_predict")
def intercept_dropped(X_train, y_train, X_test, tau):
    """The intercept is fitted, but left out of the prediction. The query needs its 1 too."""
    return np.sum(_lines(X_train, y_train, X_test, tau)[:, 1:] * X_test, axis=1)


@mistake("lwr_predict")
def intercept_misplaced(X_train, y_train, X_test, tau):
    """The constant 1 is at one end of the training rows and at the other end of the query, so the
    coefficients meet the wrong features. Use one order for both."""
    queries = np.roll(_with_ones(X_test), -1, axis=1)
    return np.sum(_lines(X_train, y_train, X_test, tau) * queries, axis=1)


@mistake("lwr_predict", like=intercept_misplaced)
def intercept_fitted_last(X_train, y_train, X_test, tau):
    thetas = np.roll(_lines(X_train, y_train, X_test, tau), -1, axis=1)
    return np.sum(thetas * _with_ones(X_test), axis=1)


@mistake("lwr_predict")
def intercept_alone(X_train, y_train, X_test, tau):
    """You return each local line's intercept, which is its value at the origin. Evaluate the line
    at the query."""
    return _lines(X_train, y_train, X_test, tau)[:, 0]


@mistake("lwr_predict")
def weighted_average(X_train, y_train, X_test, tau):
    """You predict the weighted mean of the targets, which is a local constant. Fit a local line,
    with a slope as well."""
    weights = [reference.gaussian_weights(X_train, x, tau) for x in X_test]
    return np.array([np.average(y_train, weights=w) for w in weights])


@mistake("lwr_predict")
def one_global_line(X_train, y_train, X_test, tau):
    """Every query gets the ordinary least-squares line, so the weights have no effect. Each query
    needs a fit with its own weights."""
    return _predict(X_train, y_train, X_test, tau, fit=weights_ignored)


@mistake("lwr_predict", variants={"query": [0, -1]})
def one_line_reused(X_train, y_train, X_test, tau, query):
    """A single local line serves all the queries. Both the weights and the fit belong inside the
    loop over the queries."""
    return _with_ones(X_test) @ _lines(X_train, y_train, X_test[[query]], tau)[0]


@mistake("lwr_predict", like=one_line_reused)
def line_at_the_mean_query(X_train, y_train, X_test, tau):
    return _with_ones(X_test) @ _lines(X_train, y_train, [X_test.mean(axis=0)], tau)[0]


@mistake("lwr_predict")
def training_rows_as_queries(X_train, y_train, X_test, tau):
    """Training rows are used where the queries belong. Centre the weights on each row of X_test,
    and evaluate the line there."""
    return _predict(X_train, y_train, X_train, tau)


@mistake("lwr_predict", like=training_rows_as_queries)
def weights_around_training_rows(X_train, y_train, X_test, tau):
    thetas = _lines(X_train, y_train, X_train[: len(X_test)], tau)
    return np.sum(thetas * _with_ones(X_test), axis=1)


@mistake("lwr_predict", like=training_rows_as_queries)
def evaluated_at_training_rows(X_train, y_train, X_test, tau):
    thetas = _lines(X_train, y_train, X_test, tau)
    return np.sum(thetas * _with_ones(X_train[: len(X_test)]), axis=1)


@mistake("lwr_predict")
def first_query_only(X_train, y_train, X_test, tau):
    """Only the first query is answered, as when the `return` is inside the loop."""
    return _predict(X_train, y_train, X_test[:1], tau)


@mistake("lwr_predict", like=first_query_only)
def other_queries_left_at_zero(X_train, y_train, X_test, tau):
    return np.pad(first_query_only(X_train, y_train, X_test, tau), (0, len(X_test) - 1))


@mistake("lwr_predict")
def predictions_truncated(X_train, y_train, X_test, tau):
    """The predictions are cut down to whole numbers, as happens when they are stored in an array of
    integers."""
    return _predict(X_train, y_train, X_test, tau).astype(int)


@mistake("lwr_predict")
def queries_sorted(X_train, y_train, X_test, tau):
    """The predictions come back sorted by query. That suits a plot, but entry i must belong to row
    i of X_test."""
    return _predict(X_train, y_train, X_test[X_test[:, 0].argsort()], tau)


@mistake("lwr_predict")
def features_rescaled(X_train, y_train, X_test, tau):
    """The features are standardised before they are weighed, which changes what tau means. Measure
    the distances on the features as they are."""
    scale = X_train.std(axis=0)
    return _predict(X_train / scale, y_train, X_test / scale, tau)


@mistake("lwr_predict")
def line_in_first_feature(X_train, y_train, X_test, tau):
    """The prediction uses the slope of the first feature only. With several features the local fit
    is a plane, with a coefficient for each."""
    return _predict(X_train[:, :1], y_train, X_test[:, :1], tau)


@mistake("lwr_predict", like=line_in_first_feature)
def evaluated_in_first_feature(X_train, y_train, X_test, tau):
    thetas = _lines(X_train, y_train, X_test, tau)
    return thetas[:, 0] + thetas[:, 1] * X_test[:, 0]


@mistake("lwr_predict")
def tau_squared_twice(X_train, y_train, X_test, tau):
    """The weights are those of the bandwidth tau². The formula squares tau itself, so pass it on as
    it is."""
    return _predict(X_train, y_train, X_test, tau**2)


@mistake("lwr_predict")
def weights_fade_too_fast(X_train, y_train, X_test, tau):
    """Each row counts by the square of its right weight. Either the 2 is missing from 2 tau², or
    the fit applies the weights twice, as when rows are scaled by them and not by their roots."""
    return _predict(X_train, y_train, X_test, tau, fit=weights_squared)


@mistake("lwr_predict")
def weights_fade_too_slowly(X_train, y_train, X_test, tau):
    """Each row counts by the square root of its right weight. Either the 2 is squared along with
    tau, or the normal equations are given the roots of the weights."""
    return _predict(X_train, y_train, X_test, tau, fit=root_of_weights)


# The same slips, made in a `lwr_predict` that does not call the earlier tasks.
WEIGHT_SLIPS = [
    tau_not_squared,
    divided_by_tau_alone,
    multiplied_by_tau,
    tau_ignored,
    distance_not_squared,
    absolute_differences,
    norm_of_squares,
    summed_before_squaring,
    mean_over_features,
    first_feature_only,
    positive_exponent,
    small_weights_dropped,
]
FIT_SLIPS = [weights_on_one_side, only_targets_weighted, only_rows_scaled_by_roots, ridge_too_large]


@mistake("lwr_predict", like="weigh", variants={"weigh": WEIGHT_SLIPS})
def own_weights(X_train, y_train, X_test, tau, weigh):
    return _predict(X_train, y_train, X_test, tau, weigh=weigh)


@mistake("lwr_predict", like="fit", variants={"fit": FIT_SLIPS})
def own_fit(X_train, y_train, X_test, tau, fit):
    return _predict(X_train, y_train, X_test, tau, fit=fit)
