"""--wrap: the device worker under a simulator, a sanitizer or any other program. See docs/wrap.md."""
