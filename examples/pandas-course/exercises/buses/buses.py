"""Late buses. The statement is in README.md."""

import pandas as pd

trips = pd.read_csv("trips.csv")

late_share = ...

by_line = ...

model = ...
