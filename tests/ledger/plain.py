"""The rules of docs/bots.md and docs/portfolios.md in plain Python, a bar at a time. It shares no code."""

from dataclasses import dataclass
from math import floor, inf, isnan

import numpy as np
from scipy.optimize import bisect


@dataclass
class Position:
    shares: float = 0.0
    close: float = 0.0
    target: float = 0.0
    order: str = ""  # the reason of the one that waits
    wants: int = 0  # the side that its conditions lead to
    unbroken: int = 0  # the side whose condition has held ever since the entry
    barred: int = 0
    entry: float = 0.0
    best: float = 0.0
    age: int = 0
    atr: float = 0.0


class Account:
    """`frames` have the same index, NaN on a holiday, and a column of the ATR."""

    def __init__(self, frames, options, flags):
        self.bars = {name: list(frame.itertuples()) for name, frame in frames.items()}
        self.days = next(iter(frames.values())).index
        self.held = {name: Position() for name in frames}
        self.options, self.flags, self.cash, self.fills = options, flags, flags["cash"], []
        self.leverage = flags.get("leverage", 1)

    def rate(self, name):
        return self.flags.get(f"{name}_bps", 0) / 1e4

    def equity(self, prices=None):
        prices = prices or {}
        return self.cash + sum(one.shares * prices.get(name, one.close) for name, one in self.held.items())

    def outlay(self, shares, quote):
        price, flag = quote * (1 + self.rate("slippage") * (1 if shares > 0 else -1)), self.flags.get
        fee = flag("commission", 0) + abs(shares) * (flag("per_share", 0) + self.rate("fee") * price)
        return price, shares * price + max(fee, flag("min_fee", 0))

    def fill(self, bar, name, shares, quote, reason):
        one, (price, paid) = self.held[name], self.outlay(shares, quote)
        if one.shares * (one.shares + shares) <= 0:
            one.entry, one.best, one.age = price, price, 0
        one.shares, self.cash = one.shares + shares, self.cash - paid
        self.fills.append((self.days[bar], name, reason, shares, price))

    def trade(self, bar, field):
        quotes = {name: getattr(bars[bar], field) for name, bars in self.bars.items()}
        quotes = {name: quote for name, quote in quotes.items() if not isnan(quote)}
        equity = self.equity(quotes)
        wanted = {
            name: one.target * equity / quotes.get(name, one.close) - one.shares
            for name, one in self.held.items()
            if one.order
        }
        due = {name: shares for name, shares in wanted.items() if name in quotes}
        whole = self.flags.get("whole_shares")

        def size(name, cut=1.0, rounds=whole):
            shares, held = due[name], self.held[name].shares
            closed = -held if (held + shares) * held <= 0 else 0.0
            rest = (shares - closed) * (cut if held + shares > 0 else 1)
            return closed + (floor(abs(rest) + 1e-9) * (1 if rest > 0 else -1) if rounds else rest)

        def room(cut, **rounding):
            bought = [(size(name, cut, **rounding), quotes[name]) for name in due if due[name] > 0]
            paid = sum(self.outlay(*each)[1] for each in bought if each[0] > 0)
            after = self.equity(quotes) - paid + sum(shares * quote for shares, quote in bought)
            return self.cash - paid + (self.leverage - 1) * after

        cut = 1.0
        for side in (-1, 1):
            if side > 0 and room(1.0) < -1e-11 * equity:
                cut = (
                    0.0
                    if room(1e-12, rounds=False) < 0
                    else bisect(lambda cut: room(cut, rounds=False), 1e-12, 1, xtol=1e-16)
                )
            for name in due:
                if due[name] * side > 0 and abs(size(name, cut)) * quotes[name] > 1e-11 * equity:
                    self.fill(bar, name, size(name, cut), quotes[name], self.held[name].order)
        short_of_cash = cut < 1 and any(shares < 0 for name, shares in wanted.items() if name not in due)
        for name in due:
            if not (short_of_cash and due[name] > 0):
                self.held[name].order = ""

    def distance(self, name, one, price):
        given = self.options.get(name, inf)
        return float(given.removesuffix("atr")) * one.atr if isinstance(given, str) else given * price

    def exit(self, bar, name):
        one, (_, open_, high, low, *_) = self.held[name], self.bars[name][bar]
        side = 1 if one.shares > 0 else -1
        stop = one.entry - side * self.distance("stop", one, one.entry)
        trail = one.best - side * self.distance("trail", one, one.best)
        take = one.entry + side * self.distance("take", one, one.entry)
        guard, why = (stop, "stop") if side * stop >= side * trail else (trail, "trail")
        worst, best = (low, high)[::side]
        for reached, price, reason in (
            (side * open_ <= side * guard, open_, why),
            (side * open_ >= side * take, open_, "take"),
            (side * worst <= side * guard, guard, why),
            (side * best >= side * take, take, "take"),
        ):
            if reached:
                self.fill(bar, name, -one.shares, price, reason)
                self.stay_out(one, "")
                return
        one.best, one.age = side * max(side * one.best, side * best), one.age + 1

    def stay_out(self, one, order):
        one.target, one.order = 0.0, order
        if "every" not in self.options:
            one.wants, one.barred = 0, one.unbroken

    def aim(self, bar, name, target, reason):
        one = self.held[name]
        if target and target * one.shares <= 0:
            one.atr, one.unbroken = self.atr(bar, name), 1 if target > 0 else -1
        one.target, one.order = target, reason

    def atr(self, bar, name):
        return next(row.atr for row in self.bars[name][bar::-1] if not isnan(row.atr))

    def read_conditions(self, bar, name, buy, sell, short, cover, scheduled):
        one = self.held[name]
        if not isnan(self.bars[name][bar].close):
            if not {1: buy, -1: short, 0: True}[one.unbroken]:
                one.unbroken = one.barred = 0
            buy, short = buy and one.barred != 1, short and one.barred != -1
            if one.wants > 0 and (sell or (short and not buy)):
                one.wants = -1 if short else 0
            elif one.wants < 0 and (cover or (buy and not short)):
                one.wants = 1 if buy else 0
            elif not one.wants:
                one.wants = 1 if buy else -1 if short else 0
        if scheduled and one.wants != np.sign(one.target):
            size, signal = self.options.get("size", 1), Position(atr=self.atr(bar, name))
            if "risk" in self.options:
                nearer = min(self.distance(exit, signal, one.close) for exit in ("stop", "trail"))
                size = min(self.options["risk"] * one.close / nearer, self.leverage)
            one.barred = 0 if one.wants else one.barred
            self.aim(bar, name, one.wants * size / len(self.held), "signal")

    def read_weights(self, bar, weights):
        targets, apart = {}, []
        for name, one in self.held.items():
            one.barred = one.barred if weights[name] * one.barred > 0 else 0
            targets[name] = 0.0 if one.barred else weights[name]
            apart.append(
                targets[name] - (one.target if one.order else one.shares * one.close / self.equity())
            )
        drift = self.options.get("drift", -1 if "every" in self.options else 0.05)
        changed = any(targets[name] != one.target for name, one in self.held.items())
        if changed or (sum(map(abs, apart)) + abs(sum(apart))) / 2 > drift:
            for name, one in self.held.items():
                if not (one.order and targets[name] == one.target):
                    self.aim(
                        bar, name, targets[name], "rebalance" if targets[name] == one.target else "signal"
                    )

    def run(self, first, said, schedule):
        """The equity at each close. `said` has, for each symbol, a weight or four conditions a bar."""
        curve, at_close = [], self.flags.get("fill") == "close"
        for bar in range(first, len(self.days)):
            years = (self.days[bar] - self.days[bar - 1]).days / 365 if bar > first else 0
            shorted = -sum(min(one.shares, 0) * one.close for one in self.held.values())
            earned = self.cash * self.flags.get("interest", 0) / 100 + min(self.cash, 0) * self.rate("margin")
            self.cash += (earned - shorted * self.rate("borrow")) * years
            if not at_close:
                self.trade(bar, "open")
            for name, one in self.held.items():
                if not isnan(close := self.bars[name][bar].close):
                    if one.shares:
                        self.exit(bar, name)
                    one.close = close
            now = {name: said[name][bar] for name in said}
            if all(isinstance(each, list) for each in now.values()):
                for name, conditions in now.items():
                    self.read_conditions(bar, name, *conditions, bar in schedule)
            elif bar in schedule:
                self.read_weights(bar, now)
            for one in self.held.values():
                if one.shares * one.target > 0 and one.age >= self.options.get("max_bars", inf):
                    self.stay_out(one, "max_bars")
            if at_close:
                self.trade(bar, "close")
            curve.append(self.equity())
        return curve
