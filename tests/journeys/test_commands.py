import pytest

from journeys.rules.commands import SetField, Source, StartOver, TakeTransition, UnclearJourney, UnclearValue


@pytest.mark.parametrize(
    ("kind", "arguments", "line"),
    [
        (SetField, ("city", "New York", "weather"), "set field city to “New York” (in weather)"),
        (SetField, ("guests", 0), "set field guests to 0"),
        (TakeTransition, ("returns", "offer", 0), "take transition 1 of offer (in returns)"),
        (TakeTransition, ("returns", "offer", None), "take no transition of offer (in returns)"),
        (UnclearJourney, (("pay", "refund"),), "unclear journey: pay or refund"),
        (UnclearValue, ("size", ("S", "M")), "unclear value size could be “S” or “M”"),
        (StartOver, (), "start over"),
    ],
)
def test_a_command_is_worded_so_that_its_arguments_stand_apart(kind, arguments, line):
    assert str(kind(Source.MODEL, *arguments)) == line
