"""The jobs' keywords, for editors and type checkers. docs/generate.py writes this file."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from datetime import date, timedelta
from pathlib import Path
from typing import Any, Literal, TypedDict

import pandas as pd


class _SourceKeywords(TypedDict, total=False):
    start: str | int | date | None
    end: str | int | date | None
    fee_bps: float | None
    offline: bool | None
    ticker: str | Iterable[str] | None
    date_order: Literal["dmy", "mdy", "ymd"] | None
    decimal: Literal[".", ","] | None
    accept_jumps: str | date | Iterable[str | date] | None
    split: str | Iterable[str] | Mapping[str, float] | None
    columns: str | Iterable[str] | Mapping[str, str | int] | None
    encoding: str | None


class _BotKeywords(_SourceKeywords, total=False):
    short: bool | None
    slippage_bps: float | None
    borrow_bps: float | None
    look_ahead_check: bool | None
    currency: str | None
    ignore_before: str | date | None
    exchange: str | None


class _TradingKeywords(_BotKeywords, total=False):
    bots: str | Path | Callable[..., Any] | pd.Series | pd.DataFrame | Iterable[Any] | None
    learn_from: str | int | date | None
    cash: float | None
    whole_shares: bool | None
    leverage: float | None
    deposit: float | None
    deposit_every: int | str | timedelta | None
    interest: float | str | Path | None
    commission: float | None
    per_share: float | None
    min_fee: float | None
    margin_bps: float | None
    seed: int | None
    reward: float | None
    confidence: float | Literal["textbook"] | None
    band: float | None
    supervisor: bool | None
    benchmark: str | Path | pd.DataFrame | pd.Series | None
    extra: Mapping[str, str | Path | pd.DataFrame | pd.Series] | None
    extra_lag: int | str | timedelta | None
    mix_currencies: bool | None


class BacktestKeywords(_TradingKeywords, total=False):
    agent: str | Path | None
    spacing: int | str | timedelta | None
    fill: Literal["open", "close"] | None
    seeds: int | None
    learning_rate: float | None
    exploration: float | None
    verify: bool | None
    save: bool | None


class SweepKeywords(_TradingKeywords, total=False):
    agent: str | Path | Iterable[str | Path] | None
    spacing: str | int | timedelta | Iterable[int | str | timedelta] | None
    fill: Literal["open", "close"] | None
    seeds: int | None
    learning_rate: str | float | Iterable[float] | None
    exploration: str | float | Iterable[float] | None
    params: Mapping[str, Any] | None
    where: str | None
    start_days: bool | None
    rank_by: str | None
    walk_forward: bool | None
    window: int | str | timedelta | None
    lookback: int | None
    verdict: bool | None
    verify: bool | None
    workers: int | None
    scheduler: str | None
    save: bool | None


class PaperKeywords(_TradingKeywords, total=False):
    agent: str | Path | None
    spacing: int | str | timedelta | None
    learning_rate: float | None
    exploration: float | None


class ChooseKeywords(_SourceKeywords, total=False):
    agent: str | Path | None
    benchmark: str | Path | pd.DataFrame | pd.Series | None
    cash: float | None
    interest: float | str | Path | None
    holds: Literal["returns", "percent", "equity"] | None
    save: bool | None


class TrainKeywords(_BotKeywords, total=False):
    trades: str | Path | None
    features: str | int | Iterable[str | int] | None
    topology: str | int | Iterable[str | int] | None
    reliability: Literal["least-squares", "additive", "multiplicative"] | None
    test_share: float | None
    name: str | None
    replace: bool | None
    spacing: int | str | timedelta | None
