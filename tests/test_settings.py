import pytest

import choicescope as cs
from choicescope.errors import SettingsError


def test_settings_are_cleaned_from_text_and_from_python():
    typed = cs.WelfareSettings(model="RDU", alphas="0.99; 0.9, 0.9", bootstrap="200", wealth="1e3")
    assert typed == cs.WelfareSettings(model="rdu", alphas=[0.9, 0.99], bootstrap=200, wealth=1000)
    for item in typed.declared():
        assert item.clean(item.text(getattr(typed, item.name))) == getattr(typed, item.name)


@pytest.mark.parametrize(
    ("values", "message"),
    [
        ({"alphas": 95}, "above 0 and below 1, not 95"),
        ({"alphas": "0,95"}, "above 0 and below 1"),
        ({"alphas": []}, "from 1 to 200 numbers"),
        ({"bootstrap": 1.5}, "whole number"),
        ({"bootstrap": -1}, "from 0 to 100,000"),
        ({"wealth": "nan"}, "must be a number"),
        ({"model": "ces"}, "one of eut, rdu"),
        ({"gamma_range": (1, 1)}, "the lower first"),
    ],
)
def test_a_bad_setting_is_named(values, message):
    with pytest.raises(SettingsError, match=rf"\({next(iter(values))}\) .*{message}"):
        cs.WelfareSettings(**values)
