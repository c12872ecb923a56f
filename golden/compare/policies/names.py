"""The policies by name, with the other names that CANN's test kit and standards give them."""

from opgold.system.errors import unknown_name

DEFAULT, STRICT, CANN, MERE_MARE, CLOSE, COSINE, BINARY = _SINGLE = (
    "default",
    "strict",
    "cann",
    "mere-mare",
    "close",
    "cosine",
    "binary",
)
DUAL = ("dual-l0", "dual-l1", "dual-l2")
POLICIES = (*_SINGLE, *DUAL)
QUANT, REQUANT = "quant", "requant"  # only a plugin can ask for these

_ALIASES = {
    "mixed": CANN,
    "mix-tolerance": CANN,
    "stat-rel-err": MERE_MARE,
    "isclose": CLOSE,
    "bin": BINARY,
    "binary-equal": BINARY,
    "dual": DUAL[1],
    "cross-check": DUAL[1],
    **{name.removeprefix("dual-"): name for name in DUAL},
}


def policy_named(name: str) -> str:
    key = name.lower().replace("_", "-")
    if key not in (*POLICIES, *_ALIASES):
        raise unknown_name("policy", name, POLICIES)
    return _ALIASES.get(key, key)
