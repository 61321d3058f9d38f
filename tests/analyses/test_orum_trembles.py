"""Choices that the default model made are not said to reject it for want of a fit with trembles."""

import pandas as pd

import choicescope as cs
from choicescope.analyses.plan_orum.studies import judge_models
from choicescope.orum.menu_ordering import order_discrete
from choicescope.reporting.journal import set_table


def test_a_flat_fit_with_trembles_leaves_the_model_without_a_verdict():
    # Every type lies between 0 and 1, and a fifth of choices are random. Any small sigma fits.
    rows = [
        (f"{menu}-{at}", menu, name, threshold, int((at < low) == (name == "low")))
        for menu, (cut, low) in enumerate([(-1, 20), (0, 20), (1, 180), (2, 180)])
        for at in range(200)
        for name, threshold in (("low", None), (f"high{menu}", cut))
    ]
    frame = pd.DataFrame(rows, columns=["subject", "menu", "alternative", "threshold", "chosen"])
    result = cs.analyse_orum(frame, cs.OrumSettings(draws=39))
    assert result.findings[0].text == (
        "At the 5% level, the data do not reject the semi-nonparametric model. The parametric "
        "model could not be fitted with trembles, so there is no verdict on that. Without them, it "
        "is rejected."
    )
    tests, estimates = (set_table(table).rows for table in result.tables[:2])
    assert {row[-1].text for row in tests[1:]} == {"parametric, without trembles"}
    assert estimates[0][0].text == "ML without trembles"

    sample = order_discrete(cs.read_data(frame), 0, cs.Job()).sample
    planned = judge_models(sample, 0.05, cs.Job())[1]
    assert planned["parametric"] == "it could be fitted only without trembles"
    assert planned["any"] is False


def test_a_model_with_trembles_does_not_fall_with_those_that_have_none():
    # The sure 5 is dominated. Three menus fix three parameters, and leave nothing to test.
    rows = [
        (subject, sure, 1, 100, 0.5, 10, 0.5, "LR"[subject >= safe])
        for sure, safe in ((5, 10), (35, 30), (50, 75))
        for subject in range(100)
    ]
    names = ["subject", "La1", "Lp1", "Ra1", "Rp1", "Ra2", "Rp2", "choice"]
    result = cs.analyse_orum(pd.DataFrame(rows, columns=names), cs.OrumSettings(draws=39))
    headline, *_, parametric = (item.text for item in result.findings[:4])
    assert headline.endswith("With trembles added, the parametric model was not tested.")
    assert "and trembles): not tested, but without trembles it falls" in parametric
