import pytest

import tradebandit as tb
from tradebandit.report.html import document


def test_a_notebook_shows_the_summary_without_scripts(result_of):
    result = result_of("hostile")
    shown = result._repr_html_()
    assert result["sentence"] in shown
    assert "&lt;/script&gt;&lt;b&gt;x" in shown
    assert "<script" not in shown
    assert "<img" not in shown


def test_plot_gives_the_first_chart_or_a_named_one(result_of):
    result = result_of("backtest")
    figure = result.plot()
    assert figure.layout.yaxis.type == "log"
    own = next(trace for trace in figure.data if trace.name == "seed 0")
    assert list(own.y) == result.equity.tolist()
    assert [trace.name for trace in result.plot("weights").data] == list(result["bots"])
    assert [trace.name for trace in result_of("basket").plot("weights").data] == list(result["bots"])
    assert len(result_of("testbed").plot("posteriors").frames) > 10
    with pytest.raises(tb.TradebanditError, match="Did you mean 'Weights'"):
        result.plot("wieghts")


def test_no_report_writes_none(home):
    result = tb.simulate("testbed", "random", rounds=5, seeds=1, report=False)
    assert result.report is result["report"] is None
    assert not (home / "reports").exists()


def test_a_failed_page_loses_nothing(home, monkeypatch, caplog, tmp_path):
    monkeypatch.setattr(document, "ASSETS", tmp_path / "gone")
    result = tb.simulate("testbed", "random", rounds=5, seeds=1)
    assert result["report"] is None
    assert (result.run_dir / "result.json").is_file()
    assert f"tradebandit report {result.run_dir.name}" in caplog.text
    assert not list((home / "reports").iterdir())
