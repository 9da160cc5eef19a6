/* What a service tells systemd: that it is ready, that it is alive, and its log. Each is one datagram in a
 * stable format, so a build without libsystemd, which conda-forge lacks, can do all that the package does. */
#include "base/base.h"

#include <string.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

/* A name that starts with @ is in the abstract namespace. */
static bool send_datagram(const char *name, bf_bytes message) {
  struct sockaddr_un address = {AF_UNIX};
  size_t size = strlen(name);
  if (size >= sizeof address.sun_path)
    return false;
  memcpy(address.sun_path, name, size);
  if (*name == '@')
    address.sun_path[0] = '\0';
  socklen_t length = (socklen_t)(offsetof(struct sockaddr_un, sun_path) + size);
  int fd = socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC, 0);
  if (fd < 0)
    return false;
  ssize_t sent = sendto(fd, message.data, message.size, MSG_NOSIGNAL, (struct sockaddr *)&address, length);
  close(fd);
  return sent >= 0;
}

void bf_service_notify(const char *state) {
  const char *name = getenv("NOTIFY_SOCKET");
  if (name)
    send_datagram(name, bf_bytes_of(state));
}

bf_duration bf_service_watchdog(void) {
  const char *period = getenv("WATCHDOG_USEC"), *process = getenv("WATCHDOG_PID");
  int64_t number;
  if (process && (!bf_text_to_integer(process, &number) || number != getpid()))
    return 0;
  if (!period || !bf_text_to_integer(period, &number))
    return 0;
  return BF_MAX(number, 0);
}

bool bf_service_journal(bf_bytes fields) {
  return send_datagram("/run/systemd/journal/socket", fields);
}
