"""The limits on a model's price that a search tries."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import accumulate

from pcos_automl.errors import OptionError
from pcos_automl.pipeline.selection import Prices, price_of

_MOST_BUDGETS = 8


def budgets_for(
    prices: Prices, required: Sequence[str], max_price: float | None
) -> tuple[float, ...]:
    """Budgets that buy the cheapest tests, or the cheapest model and one or two more tests."""
    if not prices:
        if max_price is not None:
            raise OptionError("--max-price needs the tests' prices. Give --prices too.")
        return ()
    amounts = sorted(price for _, price, _ in prices)
    least = price_of(required, prices) if required else _cheapest_feature(prices)
    most = sum(amounts) if max_price is None else min(max_price, sum(amounts))
    if most < least:
        cheapest = "The required columns cost" if required else "The cheapest column costs"
        raise OptionError(f"{cheapest} {least:g}, so raise --max-price to that.")
    one_more = [least + amount for amount in amounts]
    two_more = [budget + amounts[len(amounts) // 2] for budget in one_more]
    wanted = {least, most, *one_more, *two_more, *accumulate(amounts)}
    ladder = sorted({round(budget, 9) for budget in wanted if least <= budget <= most})
    while len(ladder) > _MOST_BUDGETS:
        # The rung nearest to the one below goes, but those that buy one more test go last.
        rungs = [
            (ladder[at] in one_more, ladder[at] / max(ladder[at - 1], 1e-9), at)
            for at in range(1, len(ladder) - 1)
        ]
        del ladder[min(rungs)[2]]
    return tuple(ladder)


def _cheapest_feature(prices: Prices) -> float:
    totals: dict[str, float] = defaultdict(float)
    for _, price, features in prices:
        for feature in features:
            totals[feature] += price
    return min(totals.values())
