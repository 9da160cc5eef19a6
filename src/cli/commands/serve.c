#include "../private.h"
#include "serve/web/web.h"

#include <signal.h>
#include <systemd/sd-daemon.h>

static const char *address_of(const bf_call *call) {
  const bf_settings *settings = &call->config.settings;
  const char *choices[] = {bf_call_option(call, "listen"), settings->serve_listen, settings->listen};
  for (size_t i = 0; i < BF_COUNT(choices); i++)
    if (choices[i])
      return choices[i];
  return "127.0.0.1:8080";
}

static int run(bf_call *call, bf_error *error) {
  bf_site_options options = {address_of(call), bf_call_db_options(call, false), bf_call_sources(call),
                             call->config.settings.report_url, call->config.settings.public_url};
  bf_stop_on_signals(0);
  /* One that is meant for the daemon often goes to every process of this name. */
  signal(SIGHUP, SIG_IGN);
  bf_site *site = bf_site_start(&options, error);
  if (!site)
    return 1;
  sd_notify(0, "READY=1");
  bf_wait(-1, 0, BF_NEVER, 0);
  sd_notify(0, "STOPPING=1");
  bf_site_stop(site);
  return 0;
}

const bf_command bf_serve_command = {
    .name = "serve",
    .summary = "Serve read-only pages, JSON and an Atom feed",
    .details = "It only reads, so a role that may only SELECT, or a standby, is enough. While the database "
               "is down it answers 503. The settings serve-database and serve-password-file give it a login "
               "of its own.",
    .examples = "benchfeed serve\nbenchfeed serve --listen 0.0.0.0:8080 --report-url mailto:ops@example.org",
    .options =
        (const bf_option[]){
            {"listen", "HOST:PORT",
             "A port alone means loopback (default: serve-listen, else listen, else 127.0.0.1:8080)"},
            {0}},
    .audiences = BF_FOR_READERS | BF_FOR_PAGES,
    .run = run,
};
