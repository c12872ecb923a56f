import os

# With a worker on each core, the threads of BLAS and torch would only wait for one another.
for library in ("OMP", "OPENBLAS"):
    os.environ.setdefault(f"{library}_NUM_THREADS", "1")

pytest_plugins = ["opgold.pytest_plugin"]
