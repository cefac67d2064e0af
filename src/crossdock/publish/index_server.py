"""A package index, reached through twine."""

import io
import logging
import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager, redirect_stdout
from dataclasses import replace
from functools import partial

import requests
import twine.repository
import twine.utils
from twine.exceptions import NonInteractive, TwineException
from twine.package import PackageFile
from twine.settings import Settings

from crossdock.publish import network
from crossdock.publish.addresses import Address
from crossdock.publish.simple_page import SimplePages
from crossdock.support.errors import InputError

# Its warnings speak of retries that it is not allowed to make.
logging.getLogger("twine").setLevel(logging.ERROR)


class IndexServer:
    def __init__(
        self, index: str, simple_url: str | None, dry_run: bool, may_be_pypi: bool = True
    ) -> None:
        self._settings, upload = _configure(index)
        if self._settings.auth.is_pypi() and not may_be_pypi:
            raise InputError("a wheel with a baseline never goes to PyPI; name an index of its own")
        self.url = upload.url
        pages = Address.parse(simple_url or _simple_url(upload.url), "--simple-url")
        username, password = None, None
        # Trusted publishing mints a token, which a dry run has no use for.
        if not (dry_run and self._settings.auth.is_pypi()):
            username, password = self._credentials(required=not dry_run)
        is_private = not self._settings.auth.is_pypi()
        if is_private and not pages.username and pages.shares_server_with(upload.url):
            pages = replace(pages, username=username, password=password)
        self._patiently = network.Patience([password, pages.password])
        session = requests.Session()
        session.verify, session.cert = self._settings.cacert or True, self._settings.client_cert
        self.pages = SimplePages(pages, session, self._patiently)

    def upload(self, package: PackageFile, landed: Callable[[], bool]) -> None:
        repository = self._settings.create_repository()
        # Unlike the password, this renews a token from trusted publishing.
        repository.session.auth = self._settings.auth.authenticator
        repository.session.post = partial(repository.session.post, timeout=network.TIMEOUTS)  # type: ignore[method-assign]
        for adapter in list(repository.session.adapters):
            repository.session.mount(adapter, requests.adapters.HTTPAdapter(max_retries=0))

        def send() -> bool:
            with redirect_stdout(io.StringIO()), _twine_errors():
                response = repository.upload(package, max_redirects=1)
            if response.status_code >= 300:
                raise requests.HTTPError(response=response)
            return True

        with repository.session:
            self._patiently.write(f"upload {package.basefilename} to {self.url}", send, landed)

    def _credentials(self, required: bool) -> tuple[str | None, str | None]:
        def ask() -> tuple[str | None, str | None]:
            with _twine_errors():
                try:
                    return self._settings.username, self._settings.password
                except NonInteractive:
                    return None, None

        username, password = network.Patience([])("get a token by trusted publishing", ask)
        if required and not (username and password):
            raise InputError(
                f"there are no credentials for {self.url}; set TWINE_USERNAME and TWINE_PASSWORD"
            )
        if any(ord(letter) > 0xFF for letter in f"{username}{password}"):
            raise InputError("twine can send only Latin-1 characters in a user name or password")
        return username, password


def _configure(index: str) -> tuple[Settings, Address]:
    """twine's settings. It ignores its own variables here, and left to itself would pick PyPI."""
    name = index.strip()
    name = name.lower() if name.lower() in ("pypi", "testpypi") else name
    config: twine.utils.RepositoryConfig = {}
    if name.replace("-", "").replace("_", "").isalnum():
        try:
            config = twine.utils.get_repository_from_config(twine.utils.DEFAULT_CONFIG_FILE, name)
        except TwineException, KeyError:
            raise InputError(
                "--index must be an upload URL, pypi, testpypi, or a server in a valid ~/.pypirc"
            ) from None
    address = Address.parse(config.get("repository") or name, "--index")

    def setting(variable: str, key: str) -> str | None:
        return os.environ.get(variable, "").strip("\r\n") or config.get(key)

    with _twine_errors():
        settings = Settings(
            repository_url=address.url,
            username=address.username or setting("TWINE_USERNAME", "username"),
            password=address.password or setting("TWINE_PASSWORD", "password"),
            cacert=setting("TWINE_CERT", "ca_cert"),
            client_cert=config.get("client_cert"),
            non_interactive=True,
            disable_progress_bar=True,
        )
        settings.check_repository_url()
    return settings, address


def _simple_url(upload_url: str) -> str:
    public = {
        twine.utils.DEFAULT_REPOSITORY: twine.repository.WAREHOUSE_WEB,
        twine.utils.TEST_REPOSITORY: twine.repository.TEST_WAREHOUSE,
    }
    base = upload_url.rstrip("/") + "/"
    return f"{public.get(base, base)}simple/"


@contextmanager
def _twine_errors() -> Iterator[None]:
    try:
        yield
    except TwineException as error:
        raise InputError(f"twine: {' '.join(str(error).split())}") from None
