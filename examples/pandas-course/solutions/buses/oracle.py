import numpy as np
import pandas as pd

LINES = np.array(["airport", "campus", "harbour"])


def draw_trips(seed, count):
    random = np.random.RandomState(seed)
    line = random.randint(0, 3, count)
    distance = random.uniform(1, 20, count).round(1)
    rain = random.exponential(2, count).round(1)
    delay = np.array([0, -3.5, 3.5])[line] + 0.45 * distance + 0.6 * rain + random.randn(count)
    columns = {"line": LINES[line], "distance_km": distance, "rain_mm": rain}
    return pd.DataFrame(columns | {"late": (delay > 6.3).astype(int)})
