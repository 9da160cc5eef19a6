"""Ways for a site to answer badly. A fault is called with the request's handler and the right body."""
import collections
import contextlib
import gzip
import socket
import struct
import threading
import time

from .sol_site import made_up_kernel

ENDPOINTS = {"definition": r"/kernels/{}$", "submissions": r"kernel_id={}&", "board": r"/leaderboard/kernel/{}/"}


def grow(site, kernels, rows=1):
    for kernel_id in range(len(site.kernels) + 1, kernels + 1):
        site.add_kernel(made_up_kernel(kernel_id, workloads=1), rows)


def external_ids(rows):
    return {f"submission/{row['id']}" for row in rows}


def retracted(db):
    return db.column("SELECT external_id FROM runs WHERE state = 'retracted' ORDER BY 1")


def waiting_ids(db):
    return set(db.column("SELECT external_id FROM gaps WHERE reason = 'no_definition'"))


def live_ids(db):
    return set(db.column("SELECT external_id FROM runs WHERE state = 'live'"))


def open_rejects(db):
    return {row["item"]: row["reason"] for row in db.rows("SELECT * FROM rejects WHERE resolved_at IS NULL")}


def inject(site, fault, where=lambda path: True, times=None):
    """Lets the fault answer the paths that `where` picks: always, or the first `times` that each is asked for."""
    counts, lock = collections.Counter(), threading.Lock()

    def intercept(path, handler):
        with lock:
            counts[path] += 1
            due = where(path) and (times is None or counts[path] <= times)
        if due:
            fault(handler, site.reply(path)[1])
        return due
    site.intercept = intercept


def mend(site):
    site.intercept = lambda path, handler: False


def cut_full_pages(site, part, rows):
    site.edit_replies(part, lambda data: data["total"] == 50 and data.update(submissions=data["submissions"][:rows],
                                                                             total=rows))


def status(code, headers=None):
    return lambda handler, body: handler.answer(code, b"" if code == 304 else b'{"detail":"no"}', headers)


def instead(body, headers=None):
    return lambda handler, _: handler.answer(200, body, headers)


def rewritten(change):
    return lambda handler, body: handler.answer(200, change(body))


def stream(handler, pieces, length=None):
    """Answers 200 and closes the connection, which without a length is what ends the body."""
    handler.close_connection = True
    handler.send_response(200)
    handler.send_header(*(("Connection", "close") if length is None else ("Content-Length", length)))
    handler.end_headers()
    for piece in pieces:
        handler.wfile.write(piece)


def reset(handler, body):
    handler.close_connection = True
    handler.connection.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
    handler.rfile.close()
    handler.connection.close()


def cut_body(handler, body):
    stream(handler, [body[:len(body) // 2]], len(body))


def cut_body_of_unknown_length(handler, body):
    stream(handler, [body[:-1]])


def cut_gzip(handler, body):
    """Only the checksum is missing."""
    handler.answer(200, gzip.compress(body)[:-6], {"Content-Encoding": "gzip"})


def silence(handler, body):
    """Until the client hangs up."""
    handler.close_connection = True
    with contextlib.suppress(OSError):
        handler.rfile.read(1)


def trickle(handler, body):
    def slowly():
        for byte in body:
            yield bytes([byte])
            time.sleep(0.1)
    stream(handler, slowly(), len(body))


html_page = instead(b"<!doctype html><title>Maintenance</title>", {"Content-Type": "text/html"})

PASSING = {"408": status(408), "429": status(429), "500": status(500), "503": status(503), "reset": reset,
           "cut body": cut_body, "cut body of unknown length": cut_body_of_unknown_length, "cut gzip": cut_gzip,
           "empty body": instead(b"")}
LASTING = {"403": status(403), "404": status(404), "500": status(500), "304": status(304), "html": html_page}
