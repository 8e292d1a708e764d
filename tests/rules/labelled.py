"""Holding a reader to a file of labelled cases."""

from tests.files import cases


def misread(file, read):
    """What was read and what was expected, by case, wherever they differ.

    Some replies take comprehension (`may_miss`): there no answer will do, but a wrong one won't.
    """
    labelled = [each.values[0] for each in cases(file)]
    assert labelled
    return {
        case["id"]: (found, case["expected"])
        for case in labelled
        if (found := read(case)) != case["expected"]
        and not (found is None and case.get("may_miss"))
    }
