import numpy as np

from grader import mistake

from . import reference


@mistake("entropy")
def natural_log(labels):
    """Your entropy is in nats: it uses the natural logarithm. Bits need base 2."""
    return reference.entropy(labels) * np.log(2)
