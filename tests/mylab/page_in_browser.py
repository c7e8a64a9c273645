"""Open the page of a profile in headless Chromium, and use it as a reader would."""

import shutil
import subprocess
import tempfile
from pathlib import Path

from playwright.sync_api import expect, sync_playwright

MARKUP = "</code></summary><img src=x onerror=alert(1)><script>document.title='lost'</script>&amp;"

# Each text against what lies behind it. In a drawing, that is the box before a text of its class.
LEAST_CONTRAST = """() => {
  const brightness = colour => colour.match(/[\\d.]+/g).slice(0, 3).map(value => value / 255)
    .map(value => value <= 0.04045 ? value / 12.92 : ((value + 0.055) / 1.055) ** 2.4)
    .reduce((sum, value, i) => sum + value * [0.2126, 0.7152, 0.0722][i], 0.05);
  const behind = element => {
    if (element.matches('text.active, text.other')) {
      const box = element.parentNode.querySelector('rect.' + element.classList[0]);
      return getComputedStyle(box).fill;
    }
    const colour = getComputedStyle(element).backgroundColor;
    return colour === 'rgba(0, 0, 0, 0)' ? behind(element.parentElement) : colour;
  };
  return Math.min(...[...document.querySelectorAll('main *')]
    .filter(element => [...element.childNodes].some(node => node.data?.trim()))
    .map(element => {
      const style = getComputedStyle(element);
      const ratio = brightness(element.matches('text') ? style.fill : style.color)
        / brightness(behind(element));
      return Math.max(ratio, 1 / ratio);
    }));
}"""


def page_of(source, folder, *arguments):
    command = ["./mylab", "profile", source, "--out", folder, "--", *arguments]
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
    return (folder / "profile.html").as_uri()


def kernel(page, name):
    return page.locator(
        "section", has=page.get_by_role("heading", name=f"Kernel {name}", exact=True)
    )


def check_text_stays_text(page, name):
    assert name in page.title()
    assert MARKUP in kernel(page, "strided_copy").inner_text()
    assert page.locator("img, script, u").count() == 0


def check_estimates(page):
    assert page.locator("h2").first.inner_text() == "Estimate"
    assert "not a measurement" in page.locator("main").inner_text()
    findings = page.locator(".findings li").all_inner_texts()
    assert len(findings) > 3
    assert len(set(findings)) == len(findings)
    page.locator(".costliest a").first.click()
    expect(page.locator(":target")).to_be_in_viewport()


def check_keyboard(page):
    line = kernel(page, "copy").locator("details").first
    expect(line.locator("svg").first).to_be_hidden()
    page.locator("table a").first.focus()
    page.keyboard.press("Enter")
    page.keyboard.press("Tab")
    expect(line.locator("summary")).to_be_focused()
    page.keyboard.press("Enter")
    expect(line.locator("svg").first).to_be_visible()

    page.locator(".findings a[href*='-line-']").first.focus()
    page.keyboard.press("Enter")
    expect(page.locator(":target svg").first).to_be_in_viewport()


def check_pictures(page):
    sectors = kernel(page, "strided_copy").locator("svg").first
    assert sectors.locator("path.lead").count() == sectors.locator("rect.frame").count() == 32
    conflict = kernel(page, "transpose_tiled").locator("details[open] svg").first
    waiting = [box.bounding_box() for box in conflict.locator("rect.other").all()]
    assert len({box["x"] for box in waiting}) == 1
    assert len({box["y"] for box in waiting}) == 31
    divergent = kernel(page, "reduce_interleaved")
    assert divergent.locator("svg", has=page.locator("rect.idle")).count() > 0
    # Neither a finding nor the side of a branch is told by its colour alone.
    assert all("▲" in text for text in page.locator("mark").all_text_contents())
    assert "BAB" in divergent.locator("details[open] svg").first.text_content().translate(
        str.maketrans("", "", "0123456789")
    )


def check_looks(page):
    page.evaluate("document.querySelectorAll('details').forEach(line => line.open = true)")
    papers = set()
    for scheme in ("light", "dark"):
        page.emulate_media(color_scheme=scheme)
        papers.add(page.evaluate("getComputedStyle(document.body).backgroundColor"))
        assert page.evaluate(LEAST_CONTRAST) >= 4.5, scheme
    assert len(papers) == 2
    for width in (375, 1280):
        page.set_viewport_size({"width": width, "height": 800})
        assert page.evaluate("document.documentElement.scrollWidth") <= width


def main():
    with tempfile.TemporaryDirectory() as scratch, sync_playwright() as playwright:
        folder = Path(scratch)
        source = folder / '<u>"a" & b.cu'
        text = Path("tests/programs/textbook.cu").read_text()
        source.write_text(text.replace("in[from];", "in[from];  // " + MARKUP))
        kernels = page_of(source, folder / "kernels")
        streams = page_of("tests/programs/pipelines.cu", folder / "streams", "by_stage")

        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        requests = []
        page.on("request", lambda request: requests.append(request.url))
        page.goto(kernels)
        check_text_stays_text(page, source.name)
        check_keyboard(page)
        check_pictures(page)
        check_estimates(page)
        check_looks(page)
        page.goto(streams)
        assert page.locator("#streams rect").count() == 13
        assert page.locator("#streams path").count() == 3 * 3 + 2 * 4 + 1
        check_looks(page)
        assert requests == [kernels, streams]
    print("the profile's page works in Chromium")


if __name__ == "__main__":
    main()
