import pandas as pd
from sklearn.compose import ColumnTransformer
from sklearn.ensemble import RandomForestClassifier
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import OrdinalEncoder

trips = pd.read_csv("trips.csv")
late_share = trips["late"].value_counts(normalize=True)[1]

by_line = trips.pivot_table(index="line", values=["late", "distance_km"])
by_line.columns = ["mean_km", "late_share"]
by_line["trips"] = trips["line"].value_counts()

labels = trips.pop("late")
columns = ColumnTransformer([("line", OrdinalEncoder(), [0])], remainder="passthrough")
model = Pipeline([("columns", columns), ("forest", RandomForestClassifier(10, random_state=1))])
model.fit(trips, labels)
