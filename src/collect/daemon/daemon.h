/* The daemon polls every selected source until a signal stops it, and serves /metrics and /healthz. Of
 * several daemons on one database, the one that holds a source's lease polls it, and the others stand by. */
#pragma once

#include "config/config.h"

#include <sys/types.h>

/* On SIGHUP the input is read again, and replaces the config. True after a stop signal. */
BF_MUST_CHECK bool bf_daemon_run(const bf_config_input *, bf_config *, bf_error *);

/* Asks a daemon to reload, and waits. The error is BF_ERROR_USAGE if it keeps its old configuration. */
BF_MUST_CHECK bool bf_reload_ask(pid_t daemon, bf_error *);
