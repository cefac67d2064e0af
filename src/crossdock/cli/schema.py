def command() -> None:
    """Print the JSON Schema of matrix.yaml, for an editor."""
    from crossdock.matrix.schema import schema_text

    print(schema_text(), end="")
