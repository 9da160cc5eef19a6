#pragma once

#include "base/json.h"
#include "config/config.h"
#include "db/store/store.h"
#include "http/http.h"
#include "serve/notify/notify.h"

/* ---- lines.c ---- */

/* A pass's events as the lines of a chat message: one for each thing that happened. */

typedef struct {
  const char *text;
  const char *page; /* its path, or NULL */
} bf_message_line;

typedef BF_LIST(bf_message_line) bf_message_lines;

/* `events` have their sentences, and `rows` are the backlog's for them, in the same order. The lines borrow
 * from both. */
bf_message_lines bf_message_lines_of(bf_arena *, const json_t *events, const json_t *rows);

/* ---- chat.c ---- */

/* Lines as the body of a Slack or Discord webhook, in which text from a source stays text. */

/* As many lines as fit, and then how many do not, `more` included. `public_url` may be NULL. The caller owns
 * the result. */
json_t *bf_chat_message(bf_target_format, const bf_message_lines *, size_t more, const char *public_url);

/* ---- webhook.c ---- */

/* A target's URL and signing key, and the request that carries a message to it. */

typedef struct {
  const char *url;
  bf_bytes key; /* empty if messages are not signed */
} bf_webhook;

/* From the section, its files or the systemd credentials. It lives in the arena. */
BF_MUST_CHECK bool bf_webhook_read(bf_arena *, const bf_target *, bf_webhook *, bf_error *);
/* Has the headers of Standard Webhooks. Equal `identity` gives an equal webhook-id. */
bf_post bf_webhook_post(bf_arena *, const bf_webhook *, const bf_settings *, const char *identity,
                        const char *body);
