"""A small signed Debian archive, served on loopback."""

import hashlib
import io
import lzma
import tarfile

import pysequoia
from tests.support.loopback import Reply


def tarball(entries):
    """Each value is a file's bytes, a link's target, or any other member's attributes."""
    with tarfile.open(fileobj=(stream := io.BytesIO()), mode="w:xz", preset=0) as archive:
        for name, value in entries.items():
            member, content = tarfile.TarInfo(name), b""
            if isinstance(value, bytes):
                member.size, content = len(value), value
            elif isinstance(value, str):
                member.type, member.linkname = tarfile.SYMTYPE, value
            else:
                for attribute, setting in value.items():
                    setattr(member, attribute, setting)
            archive.addfile(member, io.BytesIO(content))
    return stream.getvalue()


def _deb(entries):
    members = {"debian-binary": b"2.0\n", "control.tar.xz": tarball({})}
    members["data.tar.xz"] = tarball(entries)
    return b"!<arch>\n" + b"".join(
        f"{name:16}{0:<12}{0:<6}{0:<6}{644:<8}{len(data):<10}`\n".encode() + data
        for name, data in members.items()
    )


def _sha256(content):
    return hashlib.sha256(content).hexdigest()


class Archive:
    """`files` has what the server gives, by path. `publish` writes the indexes and signs them."""

    def __init__(self):
        self.key = pysequoia.Tsk.generate("Test archive")
        self.files = {}
        self._stanzas = {suite: [] for suite in ("trixie", "trixie-updates", "trixie-security")}
        self._sources = []

    def answer(self, request):
        return Reply(200, self.files[request.path]) if request.path in self.files else Reply(404)

    def add(self, name, entries=None, version="1", suite="trixie", **fields):
        content, path = _deb(entries or {f"./usr/{name}": b""}), f"pool/{name}_{version}.deb"
        self.files[f"{self._top(suite)}/{path}"] = content
        fields = {"Package": name, "Version": version, "Architecture": "arm64", **fields}
        fields |= {"Filename": path, "Size": len(content), "SHA256": _sha256(content)}
        lines = (f"{key.replace('_', '-')}: {value}\n" for key, value in fields.items())
        self._stanzas[suite].append("".join(lines))

    def add_source(self, name, version, tarballs):
        stanza = f"Package: {name}\nVersion: {version}\nDirectory: pool\nChecksums-Sha256:\n"
        for file, entries in tarballs.items():
            self.files[f"/debian/pool/{file}"] = content = tarball(entries)
            stanza += f" {_sha256(content)} {len(content)} {file}\n"
        self._sources.append(stanza)

    def publish(self, key=None, fields="", security_ports="arm64"):
        for suite, stanzas in self._stanzas.items():
            folder = f"{self._top(suite)}/dists/{suite}"
            ports = security_ports if suite.endswith("-security") else "arm64"
            text = f"Codename: {suite}\nArchitectures: {ports}\n{fields}SHA256:\n"
            sources = self._sources if suite == "trixie" else []
            for name, listed in (("binary-arm64/Packages", stanzas), ("source/Sources", sources)):
                content = lzma.compress("\n".join(listed).encode(), preset=0)
                self.files[f"{folder}/main/{name}.xz"] = content
                text += f" {_sha256(content)} {len(content)} main/{name}.xz\n"
            signer, mode = (key or self.key).signer(), pysequoia.SignatureMode.CLEAR
            self.files[f"{folder}/InRelease"] = pysequoia.sign(signer, text.encode(), mode=mode)

    @staticmethod
    def _top(suite):
        return "/debian-security" if suite.endswith("-security") else "/debian"
