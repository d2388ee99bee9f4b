import pandas as pd
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer

trips = pd.read_csv("trips.csv")
trips["late"] = trips["late"] == 1
late_share = float(sum(trips["late"])) / 400

totals = trips.assign(trips=1).groupby("line").sum()
by_line = totals[["trips"]].assign(
    mean_km=totals["distance_km"] / totals["trips"], late_share=totals["late"] / totals["trips"]
)


def encode(X):
    return X[["distance_km", "rain_mm"]].assign(a=X.line == "airport", c=X.line == "campus")


model = make_pipeline(FunctionTransformer(encode), LinearDiscriminantAnalysis())
model.fit(trips, trips["late"])
