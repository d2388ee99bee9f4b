"""Pools, processes and progress bars work, and chance is the same in every run."""

import pytest

USES = {
    "map": "with mp.Pool(2) as pool: return sum(pool.map(float, v))",
    "a context": "with mp.get_context('spawn').Pool() as p: return sum(p.imap_unordered(float, v))",
    "apply": "pool = Pool(processes=mp.cpu_count() - 2); jobs = [pool.apply_async(np.sum, (v,))]\n"
    "pool.close(); pool.join(); return jobs[0].get()",
    "jobs get copies": "with mp.Pool(3) as p: return p.starmap(spoil, [(v,), (v,)])[1]",
    "threads": "with ThreadPool() as pool: return sum(pool.map(float, v))",
    "an executor": "with futures.ProcessPoolExecutor(2) as p: return list(p.map(spoil, [v, v]))[1]",
    "a queue": "q = mp.Queue(); p = mp.Process(target=lambda: q.put(sum(v)))\n"
    "p.start(); p.join(); return q.get() + p.exitcode",
    "a pipe": "a, b = mp.Pipe(); mp.Process(target=b.send, args=[sum(v)]).start(); return a.recv()",
    "a closed end": "a, b = mp.Pipe(); p = mp.Process(target=lambda c: c.send(sum(v)), args=[b])\n"
    "p.start(); b.close(); return a.recv()",
    "shared memory": "from multiprocessing.shared_memory import SharedMemory as S\n"
    "a = S(create=True, size=v.nbytes); np.ndarray(v.shape, buffer=a.buf)[:] = v\n"
    "return np.ndarray(v.shape, buffer=S(a.name).buf).sum()",
    "a manager": "with mp.Manager() as m, mp.Pool(2) as p:\n"
    "    found = m.list(); p.starmap(keep, [(found, m.Lock(), x) for x in v]); return sum(found)",
    "a shared value": "x = mp.Value('d', 0)\nwith x.get_lock(): x.value = sum(v)\nreturn x.value",
    "joblib": "return sum(joblib.Parallel(n_jobs=2)(joblib.delayed(float)(x) for x in v))",
    "tqdm": "from tqdm.notebook import tqdm; from tqdm.auto import trange\n"
    "return sum(tqdm(v)) * len(trange(1))",
}
TOP = """
import multiprocessing as mp, joblib
from concurrent import futures
from multiprocessing.pool import Pool, ThreadPool

def spoil(v):
    result = sum(v)
    v[:] = 0
    return result

def keep(found, lock, x):
    with lock:
        found.append(x)
"""


@pytest.mark.parametrize("name", USES)
def test_parallel_work(grade, name):
    body = "".join(f"\n    {line}" for line in USES[name].split("\n"))
    result = grade(f"{TOP}\ndef total(v):{body}").result
    assert (result.score, result.notes) == (9, []), result.tasks[0].checks[0].evidence


def test_every_source_of_chance_is_seeded(grade):
    code = """
        import os, random, secrets, uuid
        def draws():
            random.seed(); np.random.seed()
            return [
                random.random(), np.random.rand(), random.Random().random(), os.urandom(8).hex(),
                np.random.default_rng().random(), np.random.RandomState().rand(), uuid.uuid4().hex,
                secrets.token_hex(8), random.SystemRandom().random(), hash("text"),
            ]
        def total(v): return repr([draws(), draws()])
    """
    first, second = (grade(code).result.tasks[0].checks[0].evidence.actual for _ in range(2))
    assert first == second
    earlier, later = eval(eval(first))
    assert [a == b for a, b in zip(earlier, later, strict=True)] == [False] * 9 + [True]
