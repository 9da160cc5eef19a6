#pragma once

#include "db/postgres/postgres.h"

/* The read-only site: pages, the same as JSON under /api/, and a feed. */

typedef struct bf_site bf_site;

/* The text must outlive the site. */
typedef struct {
  const char *address;
  bf_db_options database;
  const char *sources; /* a JSON array of names, or NULL for all */
  const char *report_url, *public_url;
} bf_site_options;

bf_site *bf_site_start(const bf_site_options *, bf_error *);
void bf_site_stop(bf_site *);
