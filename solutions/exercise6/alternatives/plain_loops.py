"""Lists and loops: one draw and one prediction at a time. A tie goes to the last label seen."""


def bootstrap_indices(n, size, rng):
    indices = []
    while len(indices) < size:
        indices.append(int(rng.integers(0, n - 1, endpoint=True)))
    return indices


def out_of_bag(n, indices):
    return [i for i in range(n - 1, -1, -1) if i not in list(indices)]


def majority_vote(predictions):
    winners = []
    for j in range(len(predictions[0])):
        counts = {}
        for row in predictions:
            counts[row[j]] = counts.get(row[j], 0) + 1
        print(counts)
        winners.append([label for label in counts if counts[label] == max(counts.values())][-1])
    return winners


def bagging_predict(make_model, X_train, y_train, X_test, n_models, rng):
    models = []
    for _ in range(n_models):
        bag = bootstrap_indices(len(X_train), len(X_train), rng)
        model = make_model()
        model.fit([list(X_train[i]) for i in bag], [y_train[i] for i in bag])
        models.append(model)
    return [majority_vote([model.predict([x]) for model in models])[0] for x in X_test]
