from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from scipy import stats

import choicescope as cs
from choicescope.analyses.declaration import first_selection
from choicescope.analyses.welfare_covariates import ANALYSIS
from choicescope.analyses.welfare_covariates.covariates import Covariate, choose
from choicescope.analyses.welfare_covariates.regressions import run_regressions
from choicescope.reporting.figures import render
from choicescope.simulation.populations import with_covariates
from choicescope_resources import resource

DATA = with_covariates(90, cs.Job())


def having(**columns):
    return replace(DATA, covariates=DATA.covariates.assign(**columns))


def analyse(data=DATA, job=None, **settings):
    return cs.analyse_covariates(data, cs.CovariateSettings(**{"bootstrap": 0, **settings}), job)


def said(result):
    return " ".join(finding.text for finding in result.findings)


def terms(result, name):
    frame = result.table("coefficients")
    return frame[frame["regression"] == name].set_index(["covariate", "level"])


def test_the_regressions_are_those_of_a_plain_script():
    early = []
    result = analyse(
        job=cs.Job(on_partial=early.append),
        covariates="Age education",
        categories="education = School",
        errors="hc1",
        bootstrap=30,
    )
    people = DATA.covariates.join(result.table("welfare"))
    design = np.c_[
        np.ones(90), people["age"], pd.get_dummies(people["education"])[["college", "vocational"]]
    ].astype(float)
    for name, weights in (("ols", 1.0), ("weighted", (people["awc"] / people["awc_se"]) ** 2)):
        fit = sm.WLS(np.log(people["awc"]), design, weights).fit(cov_type="HC1", use_t=True)
        found = terms(result, name)[["estimate", "se", "p_value"]].to_numpy().T
        assert found == pytest.approx(np.array([fit.params, fit.bse, fit.pvalues]))
        summary = result.table("regressions").set_index("regression").loc[name]
        assert summary["r_squared"] == pytest.approx(fit.rsquared)
        assert summary["adjusted_r_squared"] == pytest.approx(fit.rsquared_adj)
    fit = sm.GLM(people["rwc"], design, sm.families.Binomial()).fit(cov_type="HC0")
    assert list(terms(result, "fractional")["se"]) == pytest.approx(fit.bse * np.sqrt(90 / 89))
    assert [item.title for item in early] == [result.title]
    assert ANALYSIS.views[0].detail(DATA, result, first_selection(result)).figures


def test_the_example_finds_the_effects_that_were_simulated():
    example = ANALYSIS.examples["covariates"]
    result = cs.analyse_covariates(example.data(), replace(example.settings, bootstrap=0))
    for name in ("ols", "fractional"):
        found = terms(result, name)
        assert found.loc[[("treatment", "time limit"), ("age", "")], "low"].gt(0).all()
        assert found.loc[("education", "college"), "high"] < 0
    assert all("simulated" in item.title for item in (result, *result.figures))


def test_the_sample_and_the_groups_at_several_alphas():
    result = analyse(groups="region", alphas=(0.9, 0.95), sample="ok")
    people = DATA.covariates.join(result.table("welfare").query("alpha == 0.95").reset_index())
    people = people[people["status"] == "ok"]
    sample = result.table("sample").set_index(["covariate", "level"])["mean"]
    assert sample["age", ""] == pytest.approx(people["age"].mean())
    assert sample["female", "1"] == pytest.approx(people["female"].mean())
    assert (
        set(result.table("regressions").query("alpha == 0.95")["subjects"]) == {len(people)} != {90}
    )
    found = result.table("groups").query("alpha == 0.95 and measure == 'AWC'").set_index("group")
    costs = dict(list(people.groupby("region")["awc"]))
    assert list(found["median"]) == pytest.approx([x.median() for x in costs.values()])
    assert found["overall_p_value"].iloc[0] == pytest.approx(stats.kruskal(*costs.values())[1])
    expected = stats.mannwhitneyu(costs["north"], costs["capital"]).pvalue
    assert found.loc["north", "p_value"] == pytest.approx(expected)


def test_every_covariate_and_subject_left_out_is_named():
    places = np.arange(90)
    result = analyse(
        having(
            male=1 - DATA.covariates["female"],
            site="lab",
            email=[f"{at}@x" for at in places],
            income=np.where(places < 40, np.nan, places),
            height=np.where(places < 3, np.nan, places % 17 + 0.5),
            score=["refused", *map(str, places[1:])],
            twin=places == 50,
        )
    )
    for words in (
        "no coefficient for male (collinear with earlier terms)",
        "the same value: site",
        "different values: email and score",
        "20% of subjects: income",
        "3 subjects with a missing covariate (height for 3)",
        "empty its cells that hold refused",
        "no standard error for twin",
    ):
        assert words in said(result)
    assert set(result.table("regressions")["subjects"]) == {87}
    assert all(render(figure, "svg") for figure in result.figures)


def test_categories_are_read_as_people_type_them():
    data = having(
        school=["College, long", "college, LONG ", "College, long", "None", None] * 18,
        **{"post code": [10, 2, 2] * 30},
    )
    settings = cs.CovariateSettings("school; Post code", "school=college, long, post code")
    school, code = choose(data, settings).covariates
    assert (school.levels, school.base, school.known.sum()) == (("College, long", "None"), 0, 72)
    assert (code.levels, code.base) == (("2", "10"), 0)


def test_defaults_take_the_control_as_base_and_keep_most_subjects():
    places = np.arange(90)
    gaps = {name: np.where(places // 12 == at, np.nan, places) for at, name in enumerate("ab")}
    data = having(treatment=np.where(places < 20, "Control", "Paid"), **gaps)
    chosen = choose(data, cs.CovariateSettings())
    assert chosen.groups.levels[chosen.groups.base] == "Control"
    assert chosen.covariates[-1].name == "a"
    assert chosen.doubts[0].endswith("20% of subjects: b.")


@pytest.mark.parametrize(
    ("data", "settings", "words"),
    [
        (replace(DATA, covariates=DATA.covariates[["simulated"]]), {}, "has no covariates"),
        (DATA, {"covariates": "age, wage"}, "1 unknown column: wage"),
        (DATA, {"categories": "region=east"}, "no category 'east'.*capital, north and south"),
        (DATA, {"groups": "region, female"}, "takes one column"),
        (having(site=1), {"groups": "site"}, "the same site"),
        (having(site=1), {"covariates": "site"}, "no covariate that can be used.*site"),
    ],
)
def test_slips_are_named(data, settings, words):
    with pytest.raises(cs.ChoicescopeError, match=words):
        analyse(data, **settings)


@pytest.mark.parametrize("subjects", [1, 2, 4, 12])
def test_small_samples_give_a_result_or_a_reason(subjects):
    data = DATA.only(DATA.subject < subjects)
    if subjects == 1:
        with pytest.raises(cs.ChoicescopeError, match="no covariate that can be used"):
            analyse(data)
    else:
        assert ("not run, as it has 2 subjects" in said(analyse(data))) == (subjects == 2)


def test_costs_that_are_all_zero_are_not_regressed():
    result = analyse(alphas=(0.1,))
    assert result.table("coefficients").empty
    assert "all its subjects have the same cost" in said(result)
    assert set(result.table("groups")["overall_p_value"]) == {1}
    assert render(result.figures[0], "svg")


def test_a_base_with_only_zero_costs_gives_way_to_another():
    group = np.repeat([0.0, 1, 2], [6, 10, 8])
    awc = np.where(group > 0, group + np.arange(24) % 2, 0)
    costs = pd.DataFrame({"alpha": 0.95, "awc": awc, "rwc": awc / 4, "awc_se": np.nan})
    item = Covariate("arm", group, ("a", "b", "c"))
    ols, poisson, fractional = run_regressions(costs, (item,), cs.CovariateSettings())
    assert ols.left_out == {"with an AWC of 0": 6}
    assert poisson.used.sum() == fractional.used.sum() == 18
    last = poisson.terms.iloc[-1]
    assert (last["level"], last["base"]) == ("c", "b")
    assert last["estimate"] == pytest.approx(np.log(2.5 / 1.5))


def test_the_danish_price_lists_run_with_their_demographics(shared_data):
    source = shared_data / "raw" / "andersen-2008-denmark" / "tmp.dta"
    data = cs.import_data(source, resource("recipes", "andersen.recipe.json"))
    result = analyse(data, bootstrap=20)
    zeros = int(result.table("welfare")["awc"].eq(0).sum())
    subjects = result.table("regressions").set_index("regression")["subjects"]
    assert zeros > 38  # the perfect subjects, and others who are nearly so
    assert list(subjects[["ols", "poisson", "fractional"]]) == [253 - zeros, 253, 253]
    assert f"{zeros} subjects with an AWC of 0" in said(result)
    women = pd.read_stata(source, convert_categoricals=False).groupby("id")["female"].first()
    sample = result.table("sample").set_index(["covariate", "level"])
    assert sample.loc[("female", "1"), "subjects"] == women.sum()
    for name in subjects.index:
        assert terms(result, name).loc[["female", "young", "student"], "se"].gt(0).all()
