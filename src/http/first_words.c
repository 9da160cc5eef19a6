#include "http/http.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>

enum { OPENING_BYTES = 100, TITLE_WITHIN_BYTES = 8192 };

/* Returns where it stopped. */
static const char *add_words(bf_buffer *out, const char *at, const char *end, const char *secret) {
  size_t limit = out->size + OPENING_BYTES, secret_size = secret ? strlen(secret) : 0;
  while (at < end && out->size < limit) {
    if (secret_size && (size_t)(end - at) >= secret_size && memcmp(at, secret, secret_size) == 0) {
      bf_buffer_text(out, "***");
      at += secret_size;
    } else if (isspace((unsigned char)*at)) {
      if (++at < end && out->size && !isspace((unsigned char)*at))
        bf_buffer_char(out, ' ');
    } else {
      int32_t character = bf_text_next(&at, end);
      bf_text_add_character(out, character >= ' ' ? character : BF_REPLACEMENT_CHARACTER);
    }
  }
  return at;
}

void bf_first_words(bf_bytes body, const char *secret, char words[static BF_FIRST_WORDS_SIZE]) {
  *words = '\0';
  if (!body.size)
    return;
  bf_buffer out = {0};
  const char *end = body.data + body.size, *rest = add_words(&out, body.data, end, secret);
  size_t head = *bf_buffer_string(&out) == '<' ? BF_MIN(body.size, (size_t)TITLE_WITHIN_BYTES) : 0;
  const char *title = memmem(body.data, head, "<title", strlen("<title")),
             *title_end = memmem(body.data, head, "</title", strlen("</title"));
  if (title && title_end > title && title_end > rest) {
    bf_buffer_text(&out, title > rest ? " ... " : "");
    add_words(&out, BF_MAX(title, rest), title_end, secret);
  }
  snprintf(words, BF_FIRST_WORDS_SIZE, "%s", bf_buffer_string(&out));
  bf_buffer_free(&out);
}
