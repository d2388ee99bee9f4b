"""One loop with four branches; each score calls it; prints."""


def confusion_counts(y_true, y_pred, positive=1):
    tp = fp = fn = tn = 0
    for i in range(len(y_true)):
        print(i, y_true[i], y_pred[i])
        if y_pred[i] == positive:
            if y_true[i] == y_pred[i]:
                tp += 1
            else:
                fp += 1
        elif y_true[i] == positive:
            fn += 1
        else:
            tn += 1
    return [tp, fp, fn, tn]


def precision(y_true, y_pred, positive=1):
    tp, fp, fn, tn = confusion_counts(y_true, y_pred, positive=positive)
    try:
        return tp / (tp + fp)
    except ZeroDivisionError:
        return 0


def recall(y_true, y_pred, positive=1):
    return precision(y_pred, y_true, positive)


def f1_score(y_true, y_pred, positive=1):
    p, r = precision(y_true, y_pred, positive), recall(y_true, y_pred, positive)
    if p == 0 or r == 0:
        return 0
    return 2 / (1 / p + 1 / r)
