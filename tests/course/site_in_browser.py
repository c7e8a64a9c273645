"""Open the pages in site/ as files, in headless Chromium without a network."""

import shutil
from pathlib import Path

from playwright.sync_api import expect, sync_playwright

SITE = Path("site").absolute()


def check_page(page, path):
    page.goto(path.as_uri())
    page.evaluate("document.querySelectorAll('details').forEach(block => block.open = true)")
    text = page.locator("article").evaluate("""article => {
        const copy = article.cloneNode(true);
        copy.querySelectorAll('code').forEach(code => code.remove());
        return copy.textContent;
    }""")
    assert not any(mark in text for mark in ("`", "**", "](", "|---")), path
    assert page.evaluate("[...document.images].every(image => image.naturalWidth > 0)"), path
    for width in (375, 1280):
        page.set_viewport_size({"width": width, "height": 800})
        assert page.evaluate("document.documentElement.scrollWidth") <= width, path


def check_search(page):
    page.goto((SITE / "index.html").as_uri())
    page.get_by_role("textbox", name="Search").press_sequentially("wavefront")
    found = page.locator(".md-search-result__link[href*='10-reduce']").first
    expect(found).to_be_visible(timeout=60_000)
    found.click()
    expect(page.locator("h1")).to_contain_text("Reduce")


def check_a_record_is_folded_and_printed_at_the_end(page):
    page.goto((SITE / "handouts/7-roofline.html").as_uri())
    in_place, at_the_end = page.locator("img[src*='7-device']").all()
    expect(in_place).to_be_hidden()
    page.locator("details", has=page.locator("img[src*='7-device']")).locator("summary").click()
    expect(in_place).to_be_visible()
    expect(at_the_end).to_be_hidden()
    page.emulate_media(media="print")
    expect(in_place).to_be_hidden()
    expect(at_the_end).to_be_visible()


def main():
    pages = [path for path in SITE.rglob("*.html") if path.name != "404.html"]
    assert {path.stem for path in pages} >= {path.stem for path in Path("handouts").glob("*-*.md")}
    assert not list(SITE.rglob("*.cu")) and not list(SITE.rglob("*answers*"))
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(offline=True)
        requests = []
        page.on("request", lambda request: requests.append(request.url))
        for path in pages:
            check_page(page, path)
        check_search(page)
        check_a_record_is_folded_and_printed_at_the_end(page)
        assert [url for url in requests if not url.startswith(("file:", "blob:"))] == []
    print(f"the site's {len(pages)} pages work in Chromium")


if __name__ == "__main__":
    main()
