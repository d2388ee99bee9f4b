"""What the judge tells the warm parent. None of it is a check, an answer or a submission."""

from msgspec import Struct

SEARCH = "grader.sandbox.child.faults.trials"  # a child cannot import it, once it is confined
# The parent imports only from this list, because it is not confined and a name runs code.
PRELOADABLE = frozenset(
    {"numpy", "scipy", "sklearn", "pandas", "pandas.plotting", "seaborn", SEARCH}
    | {"matplotlib", "matplotlib.pyplot", "matplotlib.colors", "mpl_toolkits.mplot3d"}
    | {"IPython", "IPython.display", "tqdm", "tqdm.auto"}
    | {"multiprocessing", "concurrent.futures", "asyncio", "joblib"}
    | {"statistics", "collections", "dataclasses", "fractions", "heapq"}
    | {
        f"scipy.{part}"
        for part in (
            *("cluster", "integrate", "interpolate", "io", "linalg", "ndimage", "optimize"),
            *("signal", "sparse", "spatial", "special", "stats"),
        )
    }
    | {
        f"sklearn.{part}"
        for part in (
            *("base", "cluster", "compose", "datasets", "decomposition", "discriminant_analysis"),
            *("dummy", "ensemble", "feature_extraction", "feature_selection", "impute"),
            *("inspection", "linear_model", "manifold", "metrics", "mixture", "model_selection"),
            *("naive_bayes", "neighbors", "neural_network", "pipeline", "preprocessing", "svm"),
            *("tree", "utils"),
        )
    }
)

# Each student's process would otherwise import these again, at its first call of the library.
# One that a version lacks is passed over.
IMPORTED_ON_FIRST_USE = {
    "numpy": ("numpy.ma",),
    "torch": (
        "torch._dynamo",  # by every optimiser
        "cloudpickle",  # by `@inside`, which autograd needs
        "torch._subclasses.schema_check_mode",  # by `print`
        "torch._decomp.decompositions_for_jvp",  # by forward-mode autograd
        "torch.utils.serialization",
        "torch.profiler._cupti_monitor",  # by every step of an optimiser
    ),
    "IPython": (
        "IPython.core.interactiveshell",
        *(f"IPython.core.{part}" for part in ("application", "completerlib", "magics", "oinspect")),
        *(f"IPython.core.magics.{part}" for part in ("execution", "script")),
        "importlib.readers",
    ),
    "multiprocessing": ("multiprocessing.pool", "multiprocessing.queues"),
    "matplotlib.pyplot": (
        "matplotlib.backends.backend_agg",
        "contourpy",
        *(f"PIL.{kind}ImagePlugin" for kind in ("Png", "Jpeg", "Gif")),
    ),
    "pandas.plotting": ("pandas.plotting._matplotlib",),
    "sklearn": ("narwhals.stable.v2._namespace", "narwhals._pandas_like.namespace"),
    "sklearn.datasets": ("sklearn.datasets.data", "sklearn.datasets.descr", "importlib.readers"),
}


class ParentSettings(Struct, frozen=True):
    """Fixed for the life of a parent."""

    scratch_root: str
    forbidden: tuple[str, ...]  # whole packages
    forbidden_calls: tuple[str, ...]  # modules, functions and builtins
    required: tuple[str, ...]  # modules that the course promises, which may be preloaded too
    libraries: tuple[str, ...]  # folders that student code may read, beside the import path
    private: tuple[str, ...]  # what it may not, even if it lies inside those


# Links to shared data lead through this path, which each guard makes stand for the scratch root.
DATA_DESCRIPTOR = 63
DATA_ROUTE = f"/dev/fd/{DATA_DESCRIPTOR}"


class Spawn(Struct, tag=True):
    scratch: str
    memory_mb: float
    disk_mb: float
    result_mb: float
    threads: int
    data_bytes: int = 0  # of the course's large data, which it may map into memory
    is_data_copied: bool = False
    shared: str = ""  # a JSON file that lists the paths of the large data that it may read


class Preload(Struct, tag=True):
    modules: list[str]


class Reap(Struct, tag=True):
    pid: int
