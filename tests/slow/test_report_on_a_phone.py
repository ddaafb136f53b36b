"""The report under a finger. It has a module of its own, since a thread can drive one browser."""

from playwright.sync_api import expect

import overlace as ol
from tests.browsers import new_page


def test_search_results_take_taps_and_a_swipe_scrolls_past_the_map(netscience, tmp_path):
    found = ol.communities(netscience)
    with new_page(width=360, height=640, has_touch=True, is_mobile=True) as page:
        page.goto(found.explore().save(tmp_path / "a.html").as_uri())
        page.get_by_label("Find a name").tap()
        page.keyboard.type("ba")
        offer, map_ = page.locator("#offers a").nth(5), page.locator(".map svg").bounding_box()
        box, address = offer.bounding_box(), offer.get_attribute("href")
        assert map_["y"] < box["y"] < map_["y"] + map_["height"]
        page.touchscreen.tap(box["x"] + 20, box["y"] + box["height"] / 2)
        page.wait_for_function("(address) => location.hash === address", arg=address)

        page.go_back()
        page.locator(".label").first.tap()
        expect(page.locator("h1")).to_have_text(found.levels[0].group_names[0])
        page.locator(".trail a").tap()
        expect(page.locator(".trail")).to_have_count(0)
        finger, start = page.context.new_cdp_session(page), map_["y"] + map_["height"] - 20
        for step, kind in enumerate(["touchStart", *["touchMove"] * 8, "touchEnd"]):
            points = [] if kind == "touchEnd" else [{"x": 180, "y": start - 15 * step}]
            finger.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points})
        page.wait_for_function("() => scrollY > 50")
