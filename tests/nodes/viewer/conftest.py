import re

import pytest
from playwright.sync_api import expect, sync_playwright

expect.set_options(timeout=60_000)


@pytest.fixture(scope="module")
def browser(need):
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=need("chromium"))


@pytest.fixture
def page(browser):
    """Fails the test if a script raises, or the page asks for anything beyond loopback."""
    page, problems = browser.new_page(viewport={"width": 1100, "height": 750}), []
    page.set_default_timeout(60_000)
    page.on("pageerror", problems.append)
    page.on("console", lambda message: message.type in ("error", "warning") and problems.append(message.text))
    page.on("request", lambda request: "//127.0.0.1:" in request.url or problems.append(request.url))
    yield page
    page.close()
    assert not problems


@pytest.fixture
def viewed(live, until, tmp_path):
    """Starts `mobots run --view` on a scenario's text. The run gets a `url`."""

    def start(text):
        (tmp_path / "s.yaml").write_text(text)
        run = live("s.yaml", "--view", "--speed", 5)
        run.url = until(lambda: re.search(r"Live view: (\S+)", run.stderr))[1]
        return run

    return start
