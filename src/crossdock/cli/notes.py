from crossdock.cli import options
lazy from crossdock.manifest import MANIFEST, NOTES, Manifest
lazy from crossdock.plan import make_plan
lazy from crossdock.render.notes import render_notes
lazy from crossdock.support import activity, files


def command(
    tag: options.Tag = None,
    out: options.Out = None,
    matrix: options.Matrix = options.DEFAULT_MATRIX,
) -> None:
    """Write the release's NOTES.md again, and print it. With no build, print a preview."""
    plan = make_plan(matrix, tag, out)
    folder = plan.out / plan.tag
    # Edits to a template make the tree dirty, and should not need a build to be seen.
    clean = plan.out / plan.identity.clean_tag
    source = next((path for path in (folder, clean) if (path / MANIFEST).is_file()), None)
    manifest = Manifest.load(source) if source else plan.empty_manifest(source_digest="")
    template = {"notes_template": plan.matrix.notes_template}
    notes = render_notes(manifest.model_copy(update=template), plan.root)
    if source == folder:
        files.write_atomically(folder / NOTES, notes)
    else:
        activity.step(f"{plan.tag} is not built, so this is a preview and nothing is written")
    print(notes, end="")
