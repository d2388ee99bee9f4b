import pandas as pd
from sklearn.compose import make_column_transformer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

trips = pd.read_csv("trips.csv")

late_share = trips["late"].mean()

by_line = trips.groupby("line").agg(
    trips=("late", "size"), mean_km=("distance_km", "mean"), late_share=("late", "mean")
)

encoder = make_column_transformer((OneHotEncoder(), ["line"]), remainder=StandardScaler())
model = make_pipeline(encoder, LogisticRegression()).fit(trips.drop(columns="late"), trips["late"])
