import csv
from html.parser import HTMLParser

from hypothesis import given
from hypothesis import strategies as st
from mobots.lab.report.page import Page, new_figure
from mobots.lab.report.spreadsheet import write_csv

NASTY = '"><script>alert(1)</script> & $\\nonsense{$ 机器人'


class Parsed(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.texts = set(), []
        self.feed(path.read_text("utf-8"))

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)

    def handle_data(self, text):
        self.texts.append(text)


def test_text_stays_text_in_every_part(tmp_path):
    page, figure = Page(NASTY), new_figure()
    axes = figure.subplots()
    axes.semilogy([1, 100], label=NASTY)
    axes.set(title=NASTY, xticks=[0], xticklabels=[NASTY])
    axes.legend()
    for add in (page.heading, page.paragraph, page.warning):
        add(NASTY)
    page.facts({NASTY: NASTY})
    page.table([NASTY, "n"], [[NASTY, 0.12345], [None, 12_000]])
    page.listing(NASTY, NASTY)
    page.key({NASTY: NASTY})
    page.figure(figure, NASTY)
    parsed = Parsed(page.save(tmp_path / "page.html"))
    assert "script" not in parsed.tags
    assert parsed.texts.count(NASTY) == 13
    assert {"0.123", "12,000"} <= set(parsed.texts)
    assert axes.get_yticklabels()[0].get_parse_math()  # powers of ten are still drawn as such


@given(st.text(st.sampled_from('=+-@ \t\r\n",a1é'), max_size=6))
def test_a_cell_comes_back_and_is_never_a_formula(tmp_path, text):
    write_csv(tmp_path / "t.csv", ["name", "value"], [[text, -1.5]])
    with (tmp_path / "t.csv").open(newline="", encoding="utf-8") as file:
        [_, [cell, number]] = csv.reader(file)
    assert (cell.removeprefix("'"), number) == (text, "-1.5")
    assert not cell.lstrip().startswith(tuple("=+-@"))
