"""Add, ask and serve in a network namespace, and print every address that any process tried to reach.

All addresses lead to the namespace's own loopback, where the packets are read. So native code is seen too, and nothing
gets out. This file imports nothing of Doctally's, whose processes must look after themselves.
"""

import json
import socket
import subprocess
import sys
import time
from concurrent.futures import Future
from contextlib import suppress
from pathlib import Path
from threading import Thread

from streamlit.proto.BackMsg_pb2 import BackMsg
from websockets.exceptions import InvalidStatus
from websockets.sync.client import connect

PORT = 8501
LAST = ("192.0.2.1", 9)  # reserved for examples
IPV4, IPV6 = 0x0800, 0x86DD
DOCTALLY = [sys.executable, "-m", "doctally"]


def watch():
    """Every destination of TCP and UDP but the server's own traffic, once a packet has been sent to `LAST`."""
    assert [name for _, name in socket.if_nameindex() if name.startswith(("e", "w"))] == [], "Not in a namespace"
    subprocess.run(["ip", "link", "set", "lo", "up"], check=True)
    subprocess.run(["ip", "route", "add", "local", "default", "dev", "lo"], check=True)
    subprocess.run(["ip", "-6", "route", "add", "local", "default", "dev", "lo"], check=False)  # if it has IPv6
    packets, result = socket.socket(socket.AF_PACKET, socket.SOCK_DGRAM, socket.htons(3)), Future()

    def read():
        reached = set()
        while LAST not in reached:
            packet, (_, kind, *_) = packets.recvfrom(80)
            if kind == IPV4:
                protocol, host, rest = packet[9], socket.inet_ntoa(packet[16:20]), packet[packet[0] % 16 * 4 :]
            elif kind == IPV6:
                protocol, host, rest = packet[6], socket.inet_ntop(socket.AF_INET6, packet[24:40]), packet[40:]
            else:
                continue
            is_first_of_a_connection = protocol == socket.IPPROTO_TCP and rest[13] & 0x12 == 0x02
            if protocol == socket.IPPROTO_UDP or is_first_of_a_connection:
                reached.add((host, int.from_bytes(rest[2:4])))
        result.set_result(sorted(reached - {LAST, ("127.0.0.1", PORT)}))

    Thread(target=read, daemon=True).start()
    return result


def open_socket(origin):
    return connect(f"ws://127.0.0.1:{PORT}/_stcore/stream", origin=origin, subprotocols=["streamlit"], open_timeout=60)


def wait_until(is_done, server):
    while not is_done():
        assert server.poll() is None
        time.sleep(0.1)


def is_listening():
    with socket.socket() as client:
        return client.connect_ex(("127.0.0.1", PORT)) == 0


def serve():
    """A page is opened, which loads the models, and another site's page tries to open one."""
    with subprocess.Popen([*DOCTALLY, "serve", "--port", str(PORT)], stdout=sys.stderr) as server:
        try:
            wait_until(is_listening, server)
            with suppress(InvalidStatus), open_socket("https://elsewhere.example"):
                pass
            with open_socket(f"http://127.0.0.1:{PORT}") as page:
                page.send(BackMsg(rerun_script={}).SerializeToString())
                # spaCy is loaded after the other models.
                maps = Path(f"/proc/{server.pid}/maps")
                wait_until(lambda: all(name in maps.read_text() for name in ("/onnxruntime/", "/spacy/")), server)
        finally:
            server.kill()


def main(scan, question):
    reached = watch()
    subprocess.run([*DOCTALLY, "add", scan], stdout=sys.stderr, check=True)
    answer = json.loads(subprocess.check_output([*DOCTALLY, "ask", question, "--json"]))
    serve()
    with socket.socket(type=socket.SOCK_DGRAM) as last:
        last.sendto(b"", LAST)
    print(json.dumps({"answer": answer["text"], "reached": reached.result(60)}))


if __name__ == "__main__":
    main(*sys.argv[1:])
