/* What a sender needs to make a message and to post it. */
#pragma once

#include "base/json.h"
#include "config/config.h"
#include "db/store/store.h"
#include "http/http.h"
#include "serve/notify/notify.h"

/* ---- Chat messages (chat.c) ---- */

typedef struct {
  const char *text;
  const char *page; /* its path, or NULL */
} bf_message_line;

typedef BF_LIST(bf_message_line) bf_message_lines;

/* `events` have their sentences, and `rows` are the backlog's for them, in the same order. The lines borrow
 * from both. */
bf_message_lines bf_message_lines_of(bf_arena *, const json_t *events, const json_t *rows);

/* As many lines as fit, and then how many do not, `more` included. `public_url` may be NULL. The caller owns
 * the result. */
json_t *bf_chat_message(bf_target_format, const bf_message_lines *, size_t more, const char *public_url);

/* ---- Requests (webhook.c) ---- */

typedef struct {
  const char *url, *url_hash;
  bf_bytes key; /* empty if messages are not signed */
} bf_webhook;

/* From the section, its files or the systemd credentials. It lives in the arena. */
BF_MUST_CHECK bool bf_webhook_read(bf_arena *, const bf_target *, bf_webhook *, bf_error *);
/* Has the headers of Standard Webhooks. Equal `identity` gives an equal webhook-id. */
bf_post bf_webhook_post(bf_arena *, const bf_webhook *, const bf_settings *, const char *identity,
                        const char *body);

/* ---- Refusals (refusal.c) ---- */

/* Adds the receiver's own reason to the error. True if it says that the webhook is gone for good. */
bool bf_read_refusal(const bf_target *, const char *url, const bf_post_answer *, bf_error *);

/* ---- Serving one target (sender.c) ---- */

/* Posts until nothing waits, or something stands in the way. Returns the monotonic time at which to try
 * again, or BF_NEVER. With `whole_passes`, the events of a pass that still runs are left for a later call. */
bf_time bf_sender_deliver(bf_sender *, bool whole_passes);
/* Posts a test message. It needs no database, but with one it checks the target's source, and resumes a
 * target that was stopped. */
void bf_sender_send_test(bf_sender *);
void bf_sender_close(bf_sender *);

/* What bf_backlog says of a target. */
json_t *bf_target_backlog(bf_db *, const bf_target *, bf_error *);
