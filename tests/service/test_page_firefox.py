"""The main steps in the system's Firefox. Playwright needs a build of its own, so Marionette drives it."""

import shutil
import socket

import pytest
from marionette_driver import By, Wait, errors
from marionette_driver.keys import Keys
from marionette_driver.marionette import Marionette

# Firefox is to contact nothing but the test's own server.
OFFLINE = {
    "app.normandy.enabled": False,
    "dom.push.connection.enabled": False,
    "network.captive-portal-service.enabled": False,
    "network.connectivity-service.enabled": False,
    "network.dns.disabled": True,
    "network.proxy.type": 0,
    "services.settings.server": "data:,",
}


@pytest.fixture(scope="module")
def firefox(tmp_path_factory):
    program = shutil.which("firefox-esr") or shutil.which("firefox")
    if not program:
        pytest.skip("Firefox is not on the PATH")
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    scratch = tmp_path_factory.mktemp("firefox")
    browser = Marionette(
        bin=program, port=port, headless=True, prefs=OFFLINE, workspace=str(scratch), gecko_log=str(scratch)
    )
    try:
        browser.start_session()
        yield browser
    finally:
        browser.cleanup()


def find(firefox, selector, text=""):
    """The first such element that holds the text, once there is one."""
    wait = Wait(firefox, timeout=60, ignored_exceptions=errors.StaleElementException)
    found = wait.until(
        lambda _: [each for each in firefox.find_elements(By.CSS_SELECTOR, selector) if text in each.text],
        message=f"No {selector} with {text!r}",
    )
    return found[0]


def test_search_groups_and_review(firefox, api):
    firefox.navigate(f"{api.base_url}/")
    find(firefox, "#query").send_keys("oat milk 1l")
    find(firefox, "#answer .same a", "Oat Milk 1 l").click()
    find(firefox, '[data-id="milk3"] button', "Take out").click()
    find(firefox, ".head", "2 rows")

    api.put("/grouping", json={"offers": True})
    find(firefox, "nav a", "Review").click()
    find(firefox, ".toolbar button", "offers")
    find(firefox, ".answers [aria-disabled=false]", "Skip").send_keys("d")
    find(firefox, "#history .badge", "different")
    find(firefox, "nav a", "Verdicts").click()
    find(firefox, "#verdicts .row", "milk3")
    assert [each["same"] for each in api.get("/decisions").json()["results"]] == [False] * 3


def test_the_key_is_asked_for_once(firefox, folder, serving):
    with serving(folder, key="open sesame") as (_, url):
        firefox.navigate(url)
        find(firefox, "input[name=key]").send_keys("open sesame" + Keys.ENTER)
        find(firefox, "#about", "17 items")
        firefox.refresh()
        assert find(firefox, "#about", "items").text == "shop.simidx · 17 items"
