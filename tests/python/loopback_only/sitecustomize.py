"""On the path of every Dask process in the tests: any address but loopback ends the process."""

import os
import sys


def check(event, arguments):
    address = arguments[1] if event in ("socket.bind", "socket.connect") else None
    if isinstance(address, tuple) and address[0] not in ("127.0.0.1", "::1"):
        print(f"{event} to {address} is not on loopback", file=sys.stderr, flush=True)
        os._exit(70)


sys.addaudithook(check)
