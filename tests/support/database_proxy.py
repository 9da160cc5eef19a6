"""A loopback relay in front of a private PostgreSQL, which can lose what passes through it."""
import contextlib
import select
import socket
import socketserver
import threading


class Relay(socketserver.BaseRequestHandler):
    def handle(self):
        with contextlib.suppress(OSError), socket.socket(socket.AF_UNIX) as database:
            self.request.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            database.connect(self.server.socket_path)
            other = {self.request: database, database: self.request}
            while data := (ready := select.select(list(other), [], [])[0][0]).recv(65536):
                if self.server.silent:
                    continue
                if not self.server.lets_through(data, ready is database):
                    return
                other[ready].sendall(data)


class DatabaseProxy(socketserver.ThreadingTCPServer):
    """While `silent`, it accepts and answers nothing. `lets_through` can cut a connection at a chosen message."""

    daemon_threads = True
    silent = False

    def __init__(self, db):
        super().__init__(("127.0.0.1", 0), Relay)
        self.socket_path = f"{db.server.folder}/.s.PGSQL.5432"
        self.url = f"postgresql://postgres@127.0.0.1:{self.server_address[1]}/{db.name}?sslmode=disable"
        self.lets_through = lambda data, from_database: True
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()
