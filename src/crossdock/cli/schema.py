lazy from crossdock.matrix.schema import schema_text


def command() -> None:
    """Print the JSON Schema of matrix.yaml, for an editor."""
    print(schema_text(), end="")
