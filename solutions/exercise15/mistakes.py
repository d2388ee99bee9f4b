import numpy as np

from grader import mistake

from .reference import backward, conv2d, forward, gradient_step, rnn_forward, sigmoid


@mistake("forward")
def weights_transposed(layers, X):
    """You use a weight matrix the wrong way round, which raises no error when it is square. Each
    row of a matrix holds the weights into one unit."""
    return forward([(W.T, b) for W, b in layers], X)


@mistake("rnn_forward", like=weights_transposed)
def state_weights_transposed(X, W_x, W_h, b, h0=None):
    return rnn_forward(X, W_x, W_h.T, b, h0)


@mistake("rnn_forward", like=weights_transposed)
def both_transposed(X, W_x, W_h, b, h0=None):
    return rnn_forward(X, W_x.T, W_h.T, b, h0)


@mistake("forward", variants={"factor": [0, -1]})
def bias_not_added(layers, X, factor):
    """Your units do not add their biases: you leave them out, or subtract them like thresholds."""
    return forward([(W, factor * b) for W, b in layers], X)


@mistake("conv2d", like=bias_not_added)
def filters_without_bias(image, kernels, biases, stride=1, padding=0):
    return conv2d(image, kernels, 0 * biases, stride, padding)


@mistake("rnn_forward", like=bias_not_added)
def states_without_bias(X, W_x, W_h, b, h0=None):
    return rnn_forward(X, W_x, W_h, 0 * b, h0)


@mistake("forward")
def wrong_entries(layers, X):
    """Your final output is right, but the result does not have the entries asked for. Give one for
    each layer, or each step of a sequence, and none for what you started from."""
    return [X, *forward(layers, X)]


@mistake("forward", like=wrong_entries)
def output_only(layers, X):
    return forward(layers, X)[-1]


@mistake("rnn_forward", like=wrong_entries)
def last_state_only(X, W_x, W_h, b, h0=None):
    return rnn_forward(X, W_x, W_h, b, h0)[-1]


@mistake("rnn_forward", like=wrong_entries)
def first_state_included(X, W_x, W_h, b, h0=None):
    return np.vstack([0 * b if h0 is None else h0, rnn_forward(X, W_x, W_h, b, h0)])


def recur(step, X, first):
    states = [first]
    for x in X:
        states.append(step(x, states[-1]))
    return states[1:]


@mistake("forward")
def wrong_activation(layers, X):
    """Your weighted sums are right, but not what you then do to them. Every feed-forward layer
    applies the sigmoid, a recurrent layer applies tanh, and the convolution applies nothing."""
    *hidden, (W, b) = layers
    activations = forward(hidden, X)
    return [*activations, [X, *activations][-1] @ W.T + b]


@mistake("forward", like=wrong_activation)
def sigmoid_mirrored(layers, X):
    return forward([(-W, -b) for W, b in layers], X)


@mistake("forward", like=wrong_activation)
def sums_passed_on(layers, X):
    return [sigmoid(Z) for Z in recur(lambda layer, Z: Z @ layer[0].T + layer[1], layers, X)]


@mistake("conv2d", like=wrong_activation)
def rectified(image, kernels, biases, stride=1, padding=0):
    return np.maximum(conv2d(image, kernels, biases, stride, padding), 0)


@mistake("rnn_forward", like=wrong_activation)
def sigmoid_states(X, W_x, W_h, b, h0=None):
    return recur(lambda x, h: sigmoid(W_x @ x + W_h @ h + b), X, 0 * b if h0 is None else h0)


def slope(A):
    return A * (1 - A)


def propagate(layers, X, Y, top=slope, below=slope, carry=lambda delta, W, dW: delta @ W):
    """Backpropagation with the slopes, and the way down through a layer, open to change."""
    activations = [X, *forward(layers, X)]
    delta, gradients = (activations[-1] - Y) * top(activations.pop()) / len(X), []
    for W, _ in reversed(layers):
        A = activations.pop()
        gradients.insert(0, (delta.T @ A, delta.sum(axis=0)))
        if activations:
            delta = carry(delta, W, gradients[0][0]) * below(A)
    return gradients


def times(factor, gradients):
    return [(factor * dW, factor * db) for dW, db in gradients]


@mistake("backward", variants={"power": [1, -1]})
def wrong_average(layers, X, Y, power):
    """Your gradients, or just those of the biases, are divided by the wrong number. The loss is
    half the squared error, summed over the outputs and divided once by the number of rows."""
    return times(len(X) ** power, backward(layers, X, Y))


@mistake("backward", like=wrong_average)
def biases_averaged_twice(layers, X, Y):
    return [(dW, db / len(X)) for dW, db in backward(layers, X, Y)]


@mistake("backward", like=wrong_average)
def averaged_over_outputs(layers, X, Y):
    return times(1 / Y.shape[1], backward(layers, X, Y))


@mistake("gradient_step", like=wrong_average)
def step_averaged_again(layers, X, Y, rate):
    return gradient_step(layers, X, Y, rate / len(X))


@mistake("backward")
def error_reversed(layers, X, Y):
    """Your gradients have the wrong sign, as they do if the error is the target minus the output.
    Texts that write it that way add the step; this task asks for the gradient itself."""
    return times(-1, backward(layers, X, Y))


@mistake("backward")
def slope_left_out(layers, X, Y):
    """A delta of yours lacks the slope of the sigmoid. With squared error every layer needs it,
    the output layer too: it cancels there only for the log loss."""
    return propagate(layers, X, Y, top=np.ones_like)


@mistake("backward", like=slope_left_out)
def hidden_slope_left_out(layers, X, Y):
    return propagate(layers, X, Y, below=np.ones_like)


@mistake("backward")
def sigmoid_applied_twice(layers, X, Y):
    """You put activations through the sigmoid again to get its slope. They have been through it
    already: the slope comes straight from the activation."""
    return propagate(layers, X, Y, *[lambda A: slope(sigmoid(A))] * 2)


@mistake("backward")
def slope_from_the_sums(layers, X, Y):
    """You apply a(1 - a) to the weighted sums. It gives the sigmoid's slope only when `a` is what
    came out of the sigmoid, not what went in."""
    return propagate(layers, X, Y, *[lambda A: slope(np.log(A / (1 - A)))] * 2)


@mistake("backward")
def error_left_out(layers, X, Y):
    """Your gradients do not depend on the targets. The output's delta starts from the error: how
    far each output lies above its target."""
    return backward(layers, X, forward(layers, X)[-1] - 1)


@mistake("backward")
def wrong_way_down(layers, X, Y):
    """Your output layer is right, but not the way its delta reaches the layers below. It goes back
    along the same weights that carried the activations up, after the sigmoid's slope is applied."""
    return propagate(layers, X, Y, carry=lambda delta, W, dW: delta @ W.T)


@mistake("backward", like=wrong_way_down)
def raw_error_sent_down(layers, X, Y):
    return [*slope_left_out(layers, X, Y)[:-1], backward(layers, X, Y)[-1]]


@mistake("backward")
def one_bias_gradient(layers, X, Y):
    """You add up a layer's bias gradients over its units. Each unit has a bias of its own, so sum
    over the rows alone."""
    return [(dW, db.sum()) for dW, db in backward(layers, X, Y)]


@mistake("backward", like=one_bias_gradient)
def one_bias_gradient_repeated(layers, X, Y):
    return [(dW, np.full_like(db, db.sum())) for dW, db in backward(layers, X, Y)]


@mistake("backward")
def layers_reversed(layers, X, Y):
    """Your gradients are right, but run from the output back to the input. Return them in the order
    of `layers`."""
    return backward(layers, X, Y)[::-1]


@mistake("backward")
def some_weights_skipped(layers, X, Y):
    """When a layer has more inputs than units, some of its weights get no gradient. Look for a loop
    over the inputs that stops at the number of units."""
    return [(dW * (np.arange(dW.shape[1]) < len(dW)), db) for dW, db in backward(layers, X, Y)]


@mistake("gradient_step")
def step_uphill(layers, X, Y, rate):
    """Your step raises the loss. The gradient points uphill, so move against it."""
    return gradient_step(layers, X, Y, -rate)


@mistake("gradient_step")
def biases_not_moved(layers, X, Y, rate):
    """Your weights move, but your biases stay. Mazur's example leaves them alone; here they are
    learned like any weight."""
    moved = gradient_step(layers, X, Y, rate)
    return [(W, b) for (W, _), (_, b) in zip(moved, layers, strict=True)]


@mistake("gradient_step")
def moved_too_soon(layers, X, Y, rate):
    """You send the delta down through weights that you have already moved. Every gradient must come
    from the network as it was given."""
    gradients = propagate(layers, X, Y, carry=lambda delta, W, dW: delta @ (W - rate * dW))
    pairs = zip(layers, gradients, strict=True)
    return [(W - rate * dW, b - rate * db) for (W, b), (dW, db) in pairs]


@mistake("conv2d")
def kernel_flipped(image, kernels, biases, stride=1, padding=0):
    """You turn the kernel round, as convolution in signal processing does. A network's layer lays
    it on the image just as it is."""
    return conv2d(image, kernels[:, :, ::-1, ::-1], biases, stride, padding)


@mistake("conv2d", variants={"kept": [np.s_[:1], np.s_[-1:]]})
def channels_not_summed(image, kernels, biases, stride=1, padding=0, *, kept):
    """You are right for one channel, but not for several. Each output adds up the products from all
    the channels, and then the bias, once."""
    return conv2d(image[kept], kernels[:, kept], biases, stride, padding)


@mistake("conv2d", like=channels_not_summed)
def bias_for_each_channel(image, kernels, biases, stride=1, padding=0):
    return conv2d(image, kernels, len(image) * biases, stride, padding)


@mistake("conv2d")
def bias_inside_the_sum(image, kernels, biases, stride=1, padding=0):
    """You add the bias to every product in a patch. Add it once, after the sum."""
    return conv2d(image, kernels, kernels[0].size * biases, stride, padding)


@mistake("conv2d")
def stride_not_applied(image, kernels, biases, stride=1, padding=0):
    """Your patches move one pixel at a time, whatever the stride. Neighbouring outputs come from
    patches that lie `stride` apart."""
    _, height, width = conv2d(image, kernels, biases, stride, padding).shape
    return conv2d(image, kernels, biases, 1, padding)[:, :height, :width]


@mistake("conv2d", like=stride_not_applied)
def stride_ignored(image, kernels, biases, stride=1, padding=0):
    return conv2d(image, kernels, biases, 1, padding)


@mistake("conv2d")
def wrong_padding(image, kernels, biases, stride=1, padding=0):
    """You are right until there is padding. It is zeros, on all four sides of the image, and it
    makes the output larger."""
    return conv2d(image, kernels, biases, stride)


@mistake("conv2d", like=wrong_padding)
def edges_repeated(image, kernels, biases, stride=1, padding=0):
    padded = np.pad(image, [(0, 0), (padding, padding), (padding, padding)], "edge")
    return conv2d(padded, kernels, biases, stride)


@mistake("conv2d", like=wrong_padding)
def channels_padded_too(image, kernels, biases, stride=1, padding=0):
    return conv2d(np.pad(image, padding), kernels, biases, stride)


@mistake("rnn_forward")
def state_not_carried(X, W_x, W_h, b, h0=None):
    """Your layer has no memory: every step starts from the first state. Each must use the state
    that the step before it made."""
    return np.tanh(X @ W_x.T + W_h @ (0 * b if h0 is None else h0) + b)


@mistake("rnn_forward")
def first_state_ignored(X, W_x, W_h, b, h0=None):
    """You start from zeros even when `h0` is given. It is the memory before the first step."""
    return rnn_forward(X, W_x, W_h, b)


@mistake("rnn_forward")
def fails_on_first_state(X, W_x, W_h, b, h0=None):
    """You are right without `h0`, but fail whenever it is given. One cause is `if h0` or
    `h0 == None`: an array is neither true nor false, so test it with `is None`."""
    return rnn_forward(X, W_x, W_h, b, h0 if h0 else None)
