"""The download page, served as GitHub Pages would and opened in Chromium."""

import re
import sys
import threading
from collections import defaultdict
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest
from playwright.sync_api import expect
from tests.support import many_wheels, releases
from tests.support.browser import chromium
from tests.support.projects import shell

from crossdock.manifest import Group, Link, TargetResult
from crossdock.release import output
from crossdock.support import files

MARKUP = "<img src=x onerror=alert(1)> & </script>"
MANY = "../many/dist/"
MAC = "Mozilla/5.0 (Macintosh; Intel Mac OS X 10_15_7)"
WINDOWS = "Mozilla/5.0 (Windows NT 10.0; Win64; x64)"
LINUX = "Mozilla/5.0 (X11; Linux x86_64)"


def _targets(folder):
    def row(name, platform, group, how="emulated", wheel=None, baseline=None, **fields):
        assets = [releases.archive(folder, f"demo-b3-bin-{name}.tar.gz", name.encode() * 999)]
        assets += [releases.wheel(folder, "0.1.3+g1a2b3c4", wheel)] if wheel else []
        assets = [asset.model_copy(update={"baseline": baseline}) for asset in assets]
        return name, releases.row(name, *assets, group=group, how=how, platform=platform, **fields)

    def unbuilt(name, status, group, **fields):
        fields |= {"label": name, "group": group, "platform": "linux-x64"}
        return name, TargetResult(status=status, **fields)

    guide = Link(text="setup guide", url="https://example.org/guide")
    return dict(
        [
            row("mac-arm64", "macos-arm64", "Apple", None, "macosx_11_0_arm64"),
            row("mac-x64", "macos-x64", "Apple", None),
            row("xcframework", "ios", "Apple", None),
            unbuilt("broken", "failed", "Linux", reason="no /home/builder/secret.h"),
            row("x64-avx2", "linux-x64", "Linux", baseline="haswell"),
            row("x64", "linux-x64", "Linux", "native", "any", cpu="haswell"),
            row("arm64", "linux-arm64", "Linux"),
            row("riscv64", "linux-riscv64", "Linux", "simulated", links=(guide,)),
            unbuilt("later", "disabled", "Linux", reason=MARKUP, link="javascript:alert(1)"),
            row("android", "android-arm64", "Android"),
            row("win-x64", "windows-x64", "Windows"),
            row("win-arm64", "windows-arm64", "Windows", None),
            unbuilt("euler", "disabled", "openEuler", reason="no machine"),
        ]
    )


def _write_many_wheels(root):
    archive = "{id: tool, platform: linux-x64, artifacts: archive}"
    project = many_wheels.project_with(root / "many", *many_wheels.linux_rows(36), archive)
    plan, outcome = many_wheels.outcome_of(project)
    made = files.fresh_folder(root / "made")
    for asset in outcome.manifest.assets():
        (made / asset.name).write_text(asset.name)
    output.write_release(
        plan.out / plan.tag, plan.root, outcome.manifest, defaultdict(lambda: made)
    )


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    root = releases.checkout(tmp_path_factory.mktemp("page"), "Start")
    targets = _targets(root / "dist/made")
    groups = [Group(name=name) for name in ("Apple", "Linux", "Android", "Windows")]
    groups.append(Group(name="openEuler", reason="no machine", link="https://example.org/1"))
    manifest = releases.manifest(targets, groups=groups, version="0.1.3")
    sources = {asset.name: root / "dist/made" for asset in manifest.assets()}
    output.write_release(root / "dist/b3", root, manifest, sources)
    _write_many_wheels(root)
    # Pages serves a project below a path of its own.
    server = ThreadingHTTPServer(
        ("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=root)
    )
    threading.Thread(target=server.serve_forever, daemon=True).start()
    yield f"http://127.0.0.1:{server.server_port}/dist/"
    server.shutdown()


@pytest.fixture(scope="module")
def browser():
    with chromium() as running:
        yield running


@pytest.fixture
def visit(browser, site):
    def open_page(agent=LINUX, architecture="", path="", **options):
        page = browser.new_context(**options).new_page()
        hints = {"architecture": architecture, "platform": "", "platformVersion": "", "model": ""}
        override = {
            "userAgent": agent,
            "platform": "-",
            "userAgentMetadata": {**hints, "mobile": False},
        }
        page.context.new_cdp_session(page).send("Emulation.setUserAgentOverride", override)
        page.goto(site + path)
        return page

    yield open_page
    for context in browser.contexts:
        context.close()


@pytest.mark.parametrize(
    ("agent", "architecture", "suggested"),
    [
        (LINUX, "x86", ["x64"]),
        (LINUX, "arm", ["arm64"]),
        ("Mozilla/5.0 (X11; Linux riscv64; rv:140.0)", "", ["riscv64"]),
        ("Mozilla/5.0 (X11; Linux s390x; rv:140.0)", "", []),
        (MAC, "arm", ["mac-arm64"]),
        (MAC, "", ["mac-arm64", "mac-x64"]),
        (WINDOWS, "", ["win-x64"]),
        (WINDOWS, "arm", ["win-arm64"]),
        ("Mozilla/5.0 (Linux; Android 10; K)", "", ["android"]),
        ("Mozilla/5.0 (iPhone; CPU iPhone OS 18_0 like Mac OS X)", "", ["xcframework"]),
    ],
)
def test_the_visitors_platform_is_suggested(visit, agent, architecture, suggested):
    page = visit(agent, architecture)
    page.wait_for_selector("button")
    assert page.locator("#suggested h3").all_inner_texts() == suggested
    assert page.locator("#suggested").is_visible() == bool(suggested)


def test_without_scripts_every_file_downloads_and_has_its_checksum(visit, tmp_path):
    page = visit(java_script_enabled=False)
    listed = page.locator(".file").all()
    assert len(listed) == 12
    for file in listed:
        address = page.url + file.locator(".name a").get_attribute("href")
        (tmp_path / "file").write_bytes(page.request.get(address).body())
        assert file.locator(".hash code").inner_text() == files.sha256(tmp_path / "file")
    links = page.locator("header p a").all()
    assert [page.request.get(page.url + a.get_attribute("href")).ok for a in links] == [True, True]
    text = page.locator("body").inner_text()
    for words in ("pip install ./demo-0.1.3+g1a2b3c4-py3-none-any.whl", "3.0 kB", "no machine"):
        assert words in text
    assert "Copy" not in text


def test_each_file_says_what_ran_it(visit):
    page = visit(java_script_enabled=False)
    for name, words in {
        "bin-x64.tar": "Ran natively haswell",
        "bin-riscv64": "not on hardware",
        "bin-mac-x64": "Not run",
        "bin-x64-avx2": "Only for haswell",
    }.items():
        expect(page.locator(".file", has_text=name)).to_contain_text(words)


def test_text_stays_text_and_a_failures_cause_stays_private(visit):
    page = visit()
    expect(page.locator("article.disabled")).to_contain_text(MARKUP)
    assert page.locator("img, a[href^=javascript]").count() == 0
    assert "secret.h" not in page.content()


def test_the_copied_command_installs_the_wheel(visit, tmp_path):
    page = visit(permissions=["clipboard-read", "clipboard-write"])
    page.locator("#suggested button").click()
    expect(page.locator("#suggested button")).to_have_text("Copied")
    pip, install, address = page.evaluate("navigator.clipboard.readText()").split()
    shell(sys.executable, "-m", "uv", pip, install, "--no-index", "--target", tmp_path, address)
    assert (tmp_path / "demo.py").is_file()


def test_many_wheels_are_a_grid_behind_one_command(visit):
    page = visit(architecture="arm", path=MANY)
    expect(page.locator("button")).to_have_count(1)
    [index] = re.findall(r"--find-links (\S+)", page.locator("#wheels .command").inner_text())
    assert page.request.get(index).text().count(".whl#sha256=") == 98
    assert page.locator("td a").count() == 98
    yours = page.locator("tr.yours")
    expect(yours).to_contain_text("linux-arm64")
    wheel = page.request.get(page.url + yours.locator("a").first.get_attribute("href"))
    assert wheel.text() == "demo-1.0-cp311-cp311-manylinux_2_17_aarch64.whl"
    assert page.locator("article h3").all_inner_texts() == ["tool"]
    assert page.locator("#wheel-files .hash").count() == 98


@pytest.mark.parametrize("width", [320, 1280])
@pytest.mark.parametrize(("scheme", "background"), [("light", 255), ("dark", 13)])
@pytest.mark.parametrize("path", ["", MANY], ids=["few", "many"])
def test_it_fits_the_screen_in_light_and_dark(visit, tmp_path, path, width, scheme, background):
    page = visit(path=path, viewport={"width": width, "height": 900}, color_scheme=scheme)
    page.wait_for_selector("button")
    page.screenshot(path=tmp_path / "page.png", full_page=True)
    assert page.evaluate("document.documentElement.scrollWidth") <= width
    colour = page.evaluate("getComputedStyle(document.body).backgroundColor")
    assert colour.startswith(f"rgb({background},")
