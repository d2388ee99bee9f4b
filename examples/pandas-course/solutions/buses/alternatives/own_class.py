import pandas as pd
from sklearn.tree import DecisionTreeClassifier

trips = pd.read_csv("trips.csv")
late_share = len(trips.query("late == 1")) / len(trips)

rows = {
    line: {"late_share": part.late.mean(), "trips": len(part), "mean_km": part.distance_km.mean()}
    for line, part in trips.groupby("line", sort=False)
}
by_line = pd.DataFrame(rows).T


class TreeOnDummies:
    def fit(self, X, y):
        self.tree = DecisionTreeClassifier(max_depth=5).fit(pd.get_dummies(X), y)
        return self

    def predict(self, X):
        dummies = pd.get_dummies(X).reindex(columns=self.tree.feature_names_in_, fill_value=False)
        return pd.Series(self.tree.predict(dummies), index=X.index)


model = TreeOnDummies().fit(trips.iloc[:, :3], trips.late)
