"""One build: stage the source, call a back end, repair, pack and audit."""
