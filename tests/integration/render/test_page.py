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

from crossdock.manifest import Asset, Contents, Group, Link, TargetResult
from crossdock.release import output
from crossdock.support import files

MARKUP = "<img src=x onerror=alert(1)> & </script>"
MANY = "../many/dist/"
MAC = "Mozilla/5.0 (Macintosh; Intel Mac OS X 10_15_7)"
WINDOWS = "Mozilla/5.0 (Windows NT 10.0; Win64; x64)"
LINUX = "Mozilla/5.0 (X11; Linux x86_64)"
ANDROID = "Mozilla/5.0 (Linux; Android 10; K)"
CONTENTS = Contents(
    programs=("bin/demo",), libraries=("libdemo.so",), headers=2, commands=("bin/demo",)
)


def _targets(folder):
    def row(name, platform, group, how="emulated", wheel=None, baseline=None, **fields):
        assets = [releases.archive(folder, f"demo-b3-bin-{name}.tar.gz", name.encode() * 999)]
        assets += [releases.wheel(folder, "0.1.3+g1a2b3c4", wheel)] if wheel else []
        assets[0] = assets[0].model_copy(update={"contents": CONTENTS, "baseline": baseline})
        return name, releases.row(name, *assets, group=group, how=how, platform=platform, **fields)

    def unbuilt(name, status, group, **fields):
        fields |= {"label": name, "group": group, "platform": "linux-x64"}
        return name, TargetResult(status=status, **fields)

    def packaged(name, target):
        (path := folder / f"demo-b3-bin-{name}.deb").write_text(name)
        deb = Asset.describe(path, "deb").model_copy(update={"label": "deb package"})
        return name, target.model_copy(update={"files": (*target.files, deb)})

    guide = Link(text="setup guide", url="docs/a guide.md#boards")
    board = {"links": (guide,), "note": f"Take `numpy` from apt. {MARKUP}", "cpu": "spacemit-x60"}
    return dict(
        [
            row("mac-arm64", "macos-arm64", "Apple", None, "macosx_11_0_arm64"),
            row("mac-x64", "macos-x64", "Apple", None),
            row("xcframework", "ios", "Apple", None),
            unbuilt("broken", "failed", "Linux", reason="no /home/builder/secret.h"),
            row("x64-avx2", "linux-x64", "Linux", baseline="haswell"),
            row("x64", "linux-x64", "Linux", "native", "any", cpu="haswell"),
            packaged(*row("arm64", "linux-arm64", "Linux")),
            row(
                "riscv64", "linux-riscv64", "Linux", "simulated", "manylinux_2_31_riscv64", **board
            ),
            unbuilt("later", "disabled", "Linux", reason=MARKUP, link="javascript:alert(1)"),
            row("android", "android-arm64", "Android"),
            row("snapdragon", "android-arm64", "Android", wheel="android_24_arm64_v8a"),
            row("win-x86", "windows-x86", "Windows", None),
            row("win-x64", "windows-x64", "Windows", cpu="wine-x86-64", floor="10"),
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
    manifest = releases.manifest(targets, groups=groups, version="0.1.3", description=MARKUP)
    (root / "docs").mkdir()
    (root / "docs/a guide.md").write_text("Boards")
    sources = {asset.name: root / "dist/made" for asset in manifest.assets()}
    with pytest.MonkeyPatch.context() as patch:
        patch.delenv("GITHUB_REPOSITORY", raising=False)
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
        if options.get("java_script_enabled", True):
            page.wait_for_selector("body.ready")
        return page

    yield open_page
    for context in browser.contexts:
        context.close()


def suggested(page):
    names = page.locator("#suggested .name a").all_inner_texts()
    return [re.sub(r"demo-b3-bin-|\.tar\.gz|demo-.*-none-", "", name) for name in names]


@pytest.mark.parametrize(
    ("agent", "architecture", "names", "others"),
    [
        (LINUX, "x86", ["x64", "any.whl"], ["x64-avx2"]),
        (LINUX, "arm", ["arm64", "arm64.deb"], []),
        ("Mozilla/5.0 (X11; Linux riscv64)", "", ["riscv64", "manylinux_2_31_riscv64.whl"], []),
        (MAC, "x86", ["mac-x64"], []),
        (WINDOWS, "x86", ["win-x64"], ["win-x86"]),
        (WINDOWS, "arm", ["win-arm64"], []),
        (ANDROID, "", ["android", "android_24_arm64_v8a.whl"], ["snapdragon"]),
        ("Mozilla/5.0 (iPhone; CPU iPhone OS 18_0 like Mac OS X)", "", ["xcframework"], []),
    ],
)
def test_all_that_suits_a_known_device_is_suggested(visit, agent, architecture, names, others):
    page = visit(agent, architecture)
    assert suggested(page) == names
    assert page.locator("#suggested .others a").all_inner_texts() == others


@pytest.mark.parametrize(
    ("agent", "advice", "processor", "name"),
    [
        (LINUX, "does not say which processor you have.*uname -m", "riscv64", "riscv64"),
        (MAC, "does not say.*About This Mac", "Apple Silicon", "mac-arm64"),
        (WINDOWS, "does not say.*System type", "Arm", "win-arm64"),
        ("Mozilla/5.0 (X11; Linux s390x)", "has no file for the processor", "aarch64", "arm64"),
    ],
)
def test_where_the_browser_does_not_know_the_visitor_chooses(visit, agent, advice, processor, name):
    page = visit(agent)
    assert suggested(page) == []
    assert re.search(advice, page.locator("#device").inner_text())
    page.get_by_role("radio", name=processor, exact=True).check()
    assert suggested(page)[0] == name


def test_without_scripts_every_link_works_and_commands_say_to_download(visit, tmp_path):
    page = visit(java_script_enabled=False)
    listed = page.locator(".file").all()
    assert len(listed) == 21
    for file in listed:
        address = page.url + file.locator(".name a").get_attribute("href")
        (tmp_path / "file").write_bytes(page.request.get(address).body())
        assert file.locator(".hash code").text_content() == files.sha256(tmp_path / "file")
    for words in ("Release notes", "setup guide", "SHA256SUMS", "bill of materials"):
        assert page.request.get(
            page.url + page.get_by_role("link", name=words).get_attribute("href")
        ).ok
    text = page.locator("body").inner_text()
    assert text.count("first. Then, in the folder that holds it:\n\npip install") == 5
    assert "the folder that holds them:\n\nsh install.sh" in text
    assert "simple/" not in text
    assert "Copy" not in text


def test_each_file_says_what_it_holds_and_needs_and_how_it_was_tested(visit):
    page = visit(java_script_enabled=False)
    for name, words in {
        "bin-x64.tar": "Holds the program demo, with 1 library and 2 header files.",
        "riscv64.whl": "Needs glibc 2.31+, Python 3.10+ and pip 24.1+.",
        "v8a.whl": "Needs Android 7+, Python 3.13+ and pip 25.1+.",
        "bin-x64-avx2": "Needs x86-64 with AVX2 or a later CPU.",
        "bin-riscv64": "not on real hardware Ran it on a simulated board (SpacemiT X60).",
        "bin-win-x64": "Needs Windows 10+. Tested under Wine, not on Windows",
        "bin-mac-x64": "Built, but not tested",
    }.items():
        expect(page.locator(".file", has_text=name)).to_contain_text(words)


@pytest.mark.parametrize(
    ("agent", "command"),
    [
        (MAC, "curl -fsSL {0}install.sh | sh -s -- --from {0}"),
        (WINDOWS, "& ([scriptblock]::Create((irm {0}install.ps1))) -From {0}"),
    ],
)
def test_the_first_command_installs_on_the_visitors_system(visit, agent, command):
    page = visit(agent)
    shown = page.locator(".command code:visible").all_inner_texts()
    assert shown[0] == command.format(f"{page.url}b3/")
    assert shown[1].startswith("pip install")


def test_a_deb_is_downloaded_before_apt_is_given_it(visit):
    deb = visit(architecture="arm").locator("#suggested .file", has_text=".deb")
    expect(deb).to_contain_text("Download it first")
    expect(deb.locator(".command code")).to_have_text("sudo apt install ./demo-b3-bin-arm64.deb")


def test_each_button_has_a_name_of_its_own(visit):
    names = re.findall(r'button "(.*)"', visit(ANDROID).locator("main").aria_snapshot())
    assert len(set(names)) == len(names) == 9


def test_the_check_of_a_download_finds_a_damaged_one(visit, tmp_path):
    page = visit()
    for name in ("SHA256SUMS", "demo-b3-bin-x64.tar.gz"):
        (tmp_path / name).write_bytes(page.request.get(f"{page.url}b3/{name}").body())
    command = page.locator("#check .command code").inner_text().split()
    assert "x64.tar.gz: OK" in shell(*command, cwd=tmp_path)
    (tmp_path / name).write_text("damaged")
    shell(*command, cwd=tmp_path, expect=1)


def test_text_stays_text_and_a_failures_cause_stays_private(visit):
    page = visit()
    expect(page.locator("article.disabled")).to_contain_text(MARKUP)
    expect(page.locator(".lead")).to_have_text(MARKUP)
    expect(page.locator(".note code")).to_have_text("numpy")
    assert page.locator("img, a[href^=javascript]").count() == 0
    assert "secret.h" not in page.content()


def test_the_copied_command_installs_the_wheel(visit, tmp_path):
    page = visit(architecture="x86", permissions=["clipboard-read", "clipboard-write"])
    page.locator("#suggested button").click()
    expect(page.locator("#suggested button")).to_have_text("Copied")
    pip, install, address = page.evaluate("navigator.clipboard.readText()").split()
    shell(sys.executable, "-m", "uv", pip, install, "--no-index", "--target", tmp_path, address)
    assert (tmp_path / "demo.py").is_file()


def test_many_wheels_are_a_grid_behind_one_command(visit):
    page = visit(architecture="arm", path=MANY)
    [index] = re.findall(
        r"--find-links (\S+)", page.locator("#install .command:visible").inner_text()
    )
    assert page.request.get(index).text().count(".whl#sha256=") == 98
    assert page.locator("#wheels td a").count() == 98
    yours = page.locator("#suggested tbody")
    assert [text.split()[0] for text in yours.locator("th").all_inner_texts()] == [
        "linux-arm64",
        "glibc36-arm64",
    ]
    wheel = page.request.get(page.url + yours.locator("a").first.get_attribute("href"))
    assert wheel.text() == "demo-1.0-cp311-cp311-manylinux_2_17_aarch64.whl"
    assert page.locator("article h4").all_inner_texts() == ["tool"]
    assert page.locator("#wheel-files .hash").count() == 98


@pytest.mark.parametrize("width", [320, 1280])
@pytest.mark.parametrize(("scheme", "background"), [("light", 255), ("dark", 13)])
@pytest.mark.parametrize("path", ["", MANY], ids=["few", "many"])
def test_it_fits_the_screen_in_light_and_dark(visit, tmp_path, path, width, scheme, background):
    page = visit(LINUX, "x86", path, viewport={"width": width, "height": 900}, color_scheme=scheme)
    page.screenshot(path=tmp_path / "page.png", full_page=True)
    assert page.evaluate("document.documentElement.scrollWidth") <= width
    colour = page.evaluate("getComputedStyle(document.body).backgroundColor")
    assert colour.startswith(f"rgb({background},")
