"""Golden data and system tests for Huawei Ascend CANN operators."""

__version__ = "0.1.0"
