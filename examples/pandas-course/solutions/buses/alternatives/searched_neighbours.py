import numpy as np
import pandas as pd
from sklearn.compose import make_column_transformer
from sklearn.model_selection import GridSearchCV
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import MinMaxScaler, OneHotEncoder

trips = pd.read_csv("trips.csv", dtype={"line": "category"})
late_share = np.count_nonzero(trips.late) / trips.shape[0]

groups = trips.groupby("line", observed=True)
by_line = pd.concat(
    {
        "trips": groups.size(),
        "mean_km": groups.distance_km.mean(),
        "late_share": groups.late.mean(),
    },
    axis=1,
).sort_values("late_share")

scaler = make_column_transformer((OneHotEncoder(), [0]), (MinMaxScaler(), [1, 2]))
steps = Pipeline([("scale", scaler), ("knn", KNeighborsClassifier())])
model = GridSearchCV(steps, {"knn__n_neighbors": [3, 9]}, cv=2)
model.fit(trips[["line", "distance_km", "rain_mm"]], trips["late"])
