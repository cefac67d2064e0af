"""The download section of the notes, as data. Every text in it is ready for Markdown."""

from collections import defaultdict
from dataclasses import dataclass
from urllib.parse import quote

from crossdock.manifest import Asset, Manifest, TargetResult
from crossdock.render import evidence, markdown, needs
from crossdock.render.addresses import Addresses
from crossdock.render.phrases import series

_STATES = {"disabled": "DISABLED", "failed": "FAILED", "skipped": "NOT BUILT"}


@dataclass(frozen=True)
class Link:
    text: str
    url: str | None

    def __str__(self) -> str:
        return markdown.link(self.text, self.url) if self.url else self.text


@dataclass(frozen=True)
class Row:
    label: str
    links: list[Link]  # for a built row, the first is its main file under the row's label
    state: Link | None = None
    reason: str = ""
    verified: str = ""
    cpus: str = ""
    facts: tuple[str, ...] = ()
    needs: str = ""
    note: str = ""


@dataclass(frozen=True)
class Group:
    name: str
    state: Link | None
    reason: str
    rows: list[Row]


def groups(
    manifest: Manifest, base_url: str, addresses: Addresses, with_wheels: bool = True
) -> list[Group]:
    """Without wheels, a row that has nothing else to show is left out."""
    rows = defaultdict(list)
    for target in manifest.targets.values():
        if not with_wheels and target.status == "built":
            target = target.part(lambda asset: asset.kind != "wheel")
        if with_wheels or target.files or target.links or target.note or target.status != "built":
            rows[target.group].append(_row(target, base_url, addresses))
    return [
        Group(
            name=markdown.line(group.name),
            state=Link("DISABLED", group.link) if group.reason else None,
            reason=markdown.line(group.reason or ""),
            rows=rows[group.name],
        )
        for group in manifest.groups
        if group.reason or rows[group.name]
    ]


def _row(target: TargetResult, base_url: str, addresses: Addresses) -> Row:
    label = markdown.line(target.label)
    if target.status != "built":
        # A failure's own words are for the log: they can hold paths of the build machine.
        reason = target.reason if target.status == "disabled" else None
        state = Link(_STATES[target.status], target.link)
        return Row(label, [], state, markdown.line(reason or ""))
    assets = sorted(target.files, key=lambda asset: asset.kind != "archive")
    texts = [label, *(markdown.line(_short_name(asset, assets)) for asset in assets[1:])]
    links = [
        Link(text, base_url + quote(asset.name)) for text, asset in zip(texts, assets, strict=False)
    ]
    # The label does not stand for debug symbols, or for a link of the row's own.
    if not assets or assets[0].label:
        first = [Link(markdown.line(a.label or ""), base_url + quote(a.name)) for a in assets[:1]]
        links[:1] = [Link(label, None), *first]
    links += [Link(markdown.line(link.text), addresses.of(link)) for link in target.links]
    return Row(
        label,
        links,
        verified=_verified(assets, target),
        cpus=markdown.line(series(evidence.places(target.checks))),
        facts=_facts(target),
        needs=markdown.line(_needs(assets, target)),
        note=markdown.line(target.note or ""),
    )


def _needs(assets: list[Asset], target: TargetResult) -> str:
    """What only its packages need comes last."""
    packages = [asset for asset in assets if asset.project]
    others = [need for a in assets if not a.project for need in needs.of_file(a, target)]
    more = [need for a in packages for need in needs.of_file(a, target) if need not in others]
    general, own = (", ".join(dict.fromkeys(words)) for words in (others, more))
    has_both = own and len(packages) < len(assets)
    return "; ".join(
        filter(None, [general, f"for the {packages[0].kind}: {own}" if has_both else own])
    )


def _facts(target: TargetResult) -> tuple[str, ...]:
    """Each with the CPUs that stated it, unless all of them did."""
    stated: dict[str, dict[str, None]] = defaultdict(dict)
    for check in target.checks:
        for name, value in (check.facts or {}).items():
            stated[f"{name}: {value}"][evidence.cpu_title(check.cpu)] = None
    every_cpu = {evidence.cpu_title(check.cpu) for check in target.checks}
    return tuple(
        markdown.line(fact if cpus.keys() == every_cpu else f"{fact} (on {', '.join(cpus)})")
        for fact, cpus in stated.items()
    )


def _short_name(asset: Asset, siblings: list[Asset]) -> str:
    alone = sum(other.kind == asset.kind and not other.label for other in siblings) == 1
    return asset.label or (asset.kind if alone else asset.name)


def _verified(assets: list[Asset], target: TargetResult) -> str:
    checks, said = evidence.checks_by_file(target), dict[str, str]()
    # A row's wheel speaks for itself, and its sdist would add nothing.
    for asset in [asset for asset in assets if asset.verified] or assets:
        if found := evidence.evidence(asset, checks[asset.name]):
            text = markdown.line(" ".join([found.headline + "." * bool(found.gap), found.gap]))
            said[markdown.line(_short_name(asset, assets))] = text
    if len(set(said.values())) <= 1:
        return next(iter(said.values()), "")
    return " ".join(f"{name}: {text.removesuffix('.')}." for name, text in said.items())
