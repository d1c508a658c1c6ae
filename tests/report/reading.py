"""Read a written page back."""

import html
import re

from tradebandit.report.html import page_of


def words(result):
    """All the text of the page, but for its charts'."""
    body = result.report.read_text("utf-8").partition("<body>")[2].partition("<script>")[0]
    return html.unescape(re.sub("<.*?>", " ", body))


def table_in(result, title):
    """A table of the written page, as its rows by their first cell."""
    text = result.report.read_text("utf-8").partition("<script>")[0]
    body = text.partition(f"<h3>{title}</h3>")[2].partition("</table>")[0]
    head, *rows = (
        [
            html.unescape(re.sub("<.*?>", "", cell))
            for cell in re.findall(r"<t[hd](?: [^>]*)?>(.*?)</t[hd]>", row)
        ]
        for row in re.findall("<tr.*?</tr>", body, re.S)
    )
    return {row[0]: dict(zip(head[1:], row[1:], strict=False)) for row in rows}


def shows(cell, value):
    """Whether `cell` is `value`, rounded to the digits that it has."""
    if value is None:
        return cell == "n/a"
    digits = cell.replace(",", "").removesuffix("%")
    scaled = value * (100 if cell.endswith("%") else 1)
    return abs(float(digits) - scaled) <= 0.501 * 10 ** -len(digits.partition(".")[2])


def traces(result, title):
    return {trace.get("name"): trace for trace in page_of(result.run).figures()[title]["data"]}
