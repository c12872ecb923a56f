"""Whether an ATK executor rewrites the inputs of its cases. It is parsed, and never run."""

import ast
from functools import lru_cache
from pathlib import Path

from opgold.golden.ttk.finding import parsed

_HOOK = "init_by_input_data"
_CHANGING_METHODS = ("pop", "update", "append", "insert", "extend", "remove", "clear", "sort", "reverse", "setdefault")


@lru_cache(maxsize=16)
def rewriting_types(folder: Path, harmless: tuple[str, ...] = ()) -> dict[str, Path]:
    """By `api_type`, the executor's file. The key * stands for any, where a file cannot be parsed."""
    found = {}
    for file in sorted(folder.glob("*.py")):
        if _HOOK.encode() not in (source := file.read_bytes()):
            continue
        try:
            classes = {node.name: node for node in parsed(source).body if isinstance(node, ast.ClassDef)}
        except (SyntaxError, ValueError):
            found["*"] = file
            continue
        for node in classes.values():
            lineage = [
                node,
                *(classes[base.id] for base in node.bases if isinstance(base, ast.Name) and base.id in classes),
            ]
            hooks = (hook for each in lineage for hook in each.body if getattr(hook, "name", "") == _HOOK)
            if any(_rewrites(hook, harmless) for hook in hooks):
                decorators = (part for decorator in node.decorator_list for part in ast.walk(decorator))
                found |= {str(part.value): file for part in decorators if isinstance(part, ast.Constant)}
    return found


def _rewrites(hook: ast.stmt, harmless: tuple[str, ...]) -> bool:
    """It errs towards yes: anything that could change an object other than `self` or a `harmless` input counts."""
    given = {each.arg for each in hook.args.args[1:]} if isinstance(hook, ast.FunctionDef) else set()
    for node in ast.walk(hook):
        match node:
            case ast.Attribute(value=ast.Name("self")):
                continue
            case ast.Subscript(slice=ast.Constant(key), ctx=ast.Store()) if key in harmless:
                continue
            case ast.Subscript(ctx=ast.Store() | ast.Del()) | ast.Attribute(ctx=ast.Store() | ast.Del()):
                return True
            case ast.AugAssign(target=ast.Name()):
                return True
            case ast.Call(func=ast.Attribute(value=ast.Call(ast.Name("super")))):
                continue
            case ast.Call(func=ast.Attribute(attr=name)) if name.endswith("_") or name in _CHANGING_METHODS:
                return True
            case ast.Call(args=arguments) if any(
                ast.unparse(each).removesuffix(".kwargs").removesuffix(".args") in given for each in arguments
            ):
                return True
    return False
