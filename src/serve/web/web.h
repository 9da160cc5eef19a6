/* The read-only site. Each question that has a route is a page, and the same as JSON under /api/. Events are
 * also an Atom feed. */
#pragma once

#include "read/query/query.h"

typedef struct bf_site bf_site;

/* Every request's query starts as a copy of `base`, which says what sources may be shown and has the settings
 * for links. All text must outlive the site. */
bf_site *bf_site_start(const char *address, bf_db_options, const bf_query *base, bf_error *);
void bf_site_stop(bf_site *);
