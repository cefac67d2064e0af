import sys

from tests.support import releases
from tests.support.projects import shell

from crossdock.manifest import Asset

# The kernel's own high-water mark. ru_maxrss would count the test's process too.
MEASURED = """
import sys
from crossdock.cli import invoke
status = invoke(sys.argv[1:])
print(*(line for line in open("/proc/self/status") if line.startswith("VmHWM")))
sys.exit(status)
"""


def test_500_assets_and_a_gibibyte_publish_in_under_150_mb(demo, github, server):
    def assets(folder):
        with (folder / "huge.tar.gz").open("wb") as sparse:
            sparse.truncate(1 << 30)
        small = [releases.archive(folder, f"part-{n}.tar.gz", b"%d" % n) for n in range(500)]
        return [Asset.describe(folder / "huge.tar.gz", "archive"), *small]

    folder = demo.build(more=assets)
    printed = shell(sys.executable, "-c", MEASURED, "publish", "--github", "--index", server.url)
    [release] = github.releases
    assert (release.draft, len(release.assets)) == (False, len([*folder.iterdir()]) - 1)
    assert release.assets["huge.tar.gz"].size == 1 << 30
    peak = int(printed.split()[-2]) * 1024
    print(f"peak: {peak / 1e6:.0f} MB")
    assert peak < 150_000_000
    # A workflow's token gets a thousand requests an hour.
    assert len(server.log) < 550
