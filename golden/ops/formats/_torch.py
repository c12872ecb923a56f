"""torch's own call for each operator of the family. Only `--backend torch` imports this."""


def npu_format_cast() -> None:
    raise NotImplementedError("torch has no blocked formats")
