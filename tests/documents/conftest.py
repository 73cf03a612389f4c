from tests.sandbox.conftest import cache, namespaces  # noqa: F401
