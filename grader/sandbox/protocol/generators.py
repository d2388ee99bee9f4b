"""Carries a NumPy `Generator` across the pipe by its state."""

from typing import Any

import numpy as np

from grader.sandbox.protocol.messages import GeneratorState
from grader.sandbox.protocol.values import WireError


def state_of(generator: np.random.Generator) -> GeneratorState:
    state: Any = generator.bit_generator.state
    seeds: Any = generator.bit_generator.seed_seq
    entropy = [seeds.entropy] if isinstance(seeds.entropy, int | np.integer) else seeds.entropy
    return GeneratorState(
        state["state"]["state"].to_bytes(16),
        state["state"]["inc"].to_bytes(16),
        state["uinteger"] if state["has_uint32"] else None,
        [str(part) for part in entropy],
        tuple(map(int, seeds.spawn_key)),
        seeds.n_children_spawned,
    )


def rebuild(state: GeneratorState) -> np.random.Generator:
    try:
        entropy = [int(part) for part in state.entropy]
        seeds = np.random.SeedSequence(
            entropy[0] if len(entropy) == 1 else entropy,
            spawn_key=state.spawn_key,
            n_children_spawned=state.spawned,
        )
    except (ValueError, TypeError):
        raise WireError("not a valid generator") from None
    generator = np.random.Generator(np.random.PCG64(seeds))
    advance(generator, state)
    return generator


def advance(generator: np.random.Generator, state: GeneratorState) -> None:
    generator.bit_generator.state = {
        "bit_generator": "PCG64",
        # An even increment can make the stream all zeros, on which bounded draws never end.
        "state": {"state": int.from_bytes(state.state), "inc": int.from_bytes(state.increment) | 1},
        "has_uint32": state.spare is not None,
        "uinteger": state.spare or 0,
    }
    seeds: Any = generator.bit_generator.seed_seq
    if state.spawned > seeds.n_children_spawned:
        # Set the count directly: the sender chose it, and spawning that many has no time limit.
        seeds.__init__(
            seeds.entropy,
            spawn_key=seeds.spawn_key,
            pool_size=seeds.pool_size,
            n_children_spawned=state.spawned,
        )
