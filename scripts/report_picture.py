"""Make docs/report.png again, from the workspace that `make demo` leaves in the checkout.

python -m scripts.report_picture [--workspace DIR] [--out FILE]
"""

import argparse
import shutil
import sys
from pathlib import Path

from playwright.sync_api import sync_playwright

from distill.errors import DistillError
from distill.report.page import Report
from distill.serve.storage.follower import Follower
from distill.workspace import Workspace

ROOT = Path(__file__).resolve().parent.parent
WIDTH, SCALE, MARGIN = 1500, 1.4, 20
LAST_SECTION = "#topics"


def photograph(html: str, out: Path) -> None:
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(device_scale_factor=SCALE, color_scheme="light")
        page.set_viewport_size({"width": WIDTH, "height": 800})
        page.set_content(html)
        bottom = page.locator(LAST_SECTION).evaluate("last => last.getBoundingClientRect().bottom")
        # The menu is as tall as the window, so the window is fitted and the picture is not cut.
        page.set_viewport_size({"width": WIDTH, "height": round(bottom) + MARGIN})
        page.screenshot(path=out)


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("-w", "--workspace", type=Path, default=ROOT)
    parser.add_argument("--out", type=Path, default=ROOT / "docs" / "report.png")
    arguments = parser.parse_args()
    workspace = Workspace(arguments.workspace)
    try:
        follower = Follower(workspace.indexes, None, None)
        html = follower.answer(lambda release: Report(release, workspace).page())
    except DistillError as error:
        sys.exit(str(error))
    photograph(html.decode(), arguments.out)
    print(f"Wrote {arguments.out}.")


if __name__ == "__main__":
    main()
