pytest_plugins = ["opgold.pytest_plugin"]
