/* Reads a receiver's refusal: its reason in its own words, and whether the webhook is gone for good. Error
 * pages often repeat the URL, which is a secret, so each word that may come from it is hidden. */
#include "private.h"

#include <string.h>

#define SPACE " \t\r\n"
/* Parts of webhooks' URLs that are no secret, and are words of their receivers' messages too. */
#define COMMON_PARTS "http https hook hooks webhook webhooks services slack discord true"

enum { LONGEST_REASON = 200, SHORTEST_SECRET = 4, TELLING_LENGTH = 8, DISCORD_UNKNOWN_WEBHOOK = 10015 };

static bool has_some_of(const char *word, const char *part, size_t size) {
  size_t length = BF_MIN(size, (size_t)TELLING_LENGTH);
  for (const char *at = word; *at; at++)
    for (size_t start = 0; start + length <= size; start++)
      if (strncasecmp(at, part + start, length) == 0)
        return true;
  return false;
}

/* Also if the receiver has cut or escaped it. The name of a query's parameter is no secret. */
static bool may_come_from(bf_arena *arena, const char *url, const char *word) {
  if (strstr(word, "://") || word[strspn(word, "\"'`(<[")] == '/')
    return true;
  for (size_t size; *(url += strspn(url, ":/@?&=#")); url += size) {
    size = strcspn(url, ":/@?&=#");
    bool is_name = url[size] == '=' && strchr("?&", url[-1]);
    bool is_common = bf_text_is_one_of(bf_arena_copy(arena, url, size), COMMON_PARTS);
    if (size >= SHORTEST_SECRET && !is_name && !is_common && has_some_of(word, url, size))
      return true;
  }
  return false;
}

/* On one line, and cut short. */
static const char *without_url(bf_arena *arena, const char *url, const char *text) {
  bf_buffer shown = {0};
  for (size_t size; *(text += strspn(text, SPACE)) && shown.size <= LONGEST_REASON; text += size) {
    size = strcspn(text, SPACE);
    const char *word = bf_arena_copy(arena, text, size);
    if (shown.size)
      bf_buffer_char(&shown, ' ');
    bf_text_add_printable(&shown, may_come_from(arena, url, word) ? "***" : word);
  }
  if (shown.size > LONGEST_REASON) {
    bf_buffer_resize(&shown, bf_text_prefix_bytes(shown.data, LONGEST_REASON));
    bf_buffer_text(&shown, "...");
  }
  return bf_buffer_finish(&shown, arena);
}

/* Discord and most APIs answer with JSON, and Slack with plain text. Of a page, only the title says anything.
 */
static const char *words_of(bf_arena *arena, const char *body, const json_t *document) {
  static const char *const members[] = {"message", "detail", "description", "error", "reason", "title"};
  if (json_is_object(bf_json_get(document, "error")))
    document = bf_json_get(document, "error");
  for (size_t i = 0; i < BF_COUNT(members); i++)
    if (bf_json_text(document, members[i]))
      return bf_json_text(document, members[i]);
  body += strspn(body, SPACE);
  const char *title = strcasestr(body, "<title>");
  if (*body == '<' && title) {
    title += strlen("<title>");
    return bf_arena_copy(arena, title, strcspn(title, "<"));
  }
  if (strchr("<{[", *body))
    return "";
  return body;
}

bool bf_read_refusal(const bf_target *target, const char *url, const bf_post_answer *answer,
                     bf_error *error) {
  bf_arena arena = {0};
  bf_error ignored;
  const char *body = bf_text_valid_copy(&arena, bf_buffer_string(&answer->body));
  json_t *document = bf_json_read(bf_bytes_of(body), BF_JSON_STRICT, &ignored);
  const char *reason = without_url(&arena, url, words_of(&arena, body, document));
  if (*reason)
    bf_error_set(error, error->kind, "%s; it said \"%s\"", error->message, reason);
  /* Discord also takes Slack's format. */
  bool is_discord =
      target->format == BF_TARGET_DISCORD || bf_json_integer(document, "code") == DISCORD_UNKNOWN_WEBHOOK;
  json_decref(document);
  bf_arena_free(&arena);
  return answer->status == 410 || (answer->status == 404 && is_discord);
}
