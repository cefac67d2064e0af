"""What the other tests of the Debian client replace. Nothing is downloaded here."""

import re
from datetime import UTC, datetime, timedelta

from crossdock.fetch.debian import OLDSTABLE, STABLE, mirrors, release


def test_the_library_still_gives_the_top_of_debians_archive():
    assert re.fullmatch(r"http://[\w.]+/debian", mirrors._debians_own())


def test_the_shipped_keys_cover_our_suites_and_are_not_about_to_expire():
    keys = release._certificates(release.KEYS)
    owners = " ".join(str(key.user_ids[0]) for key in keys)
    for suite in (OLDSTABLE, STABLE):
        for archive in ("Debian Archive", "Debian Security Archive"):
            assert re.search(rf"{archive} Automatic Signing Key \(\d+/{suite}\)", owners)
    assert min(key.expiration for key in keys) > datetime.now(UTC) + timedelta(days=180)
