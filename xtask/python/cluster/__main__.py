"""Runs one job, in a network namespace that has only loopback: XGBoost and LightGBM listen on every interface."""

import argparse
import fcntl
import importlib
import os
import socket
import struct
import sys

SET_INTERFACE_FLAGS = 0x8914
UP_LOOPBACK_RUNNING = 0x49


def isolate() -> None:
    if os.environ.get("ML_ISOLATED") is None:
        os.environ["ML_ISOLATED"] = "1"
        command = [sys.executable, "-B", "-m", "cluster", *sys.argv[1:]]
        os.execvp("unshare", ["unshare", "--map-root-user", "--net", *command])
    with socket.socket() as handle:
        fcntl.ioctl(handle, SET_INTERFACE_FLAGS, struct.pack("16sH22x", b"lo", UP_LOOPBACK_RUNNING))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(prog="cargo xtask cluster")
    parser.add_argument("job", choices=["memory", "speed", "spark"])
    parser.add_argument("names", nargs="*", help="for memory, specs; for speed, libraries")
    arguments = parser.parse_args()
    if arguments.job == "speed":
        isolate()
    importlib.import_module(f"cluster.{arguments.job}").run(arguments.names)
