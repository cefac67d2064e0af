"""`crossdock init`: a first matrix, noxfile and workflow for a project."""
