#include "private.h"

#include <ctype.h>
#include <string.h>

enum {
  SLACK_LIMIT = 4000, /* what Slack advises; it splits or cuts a longer text */
  DISCORD_LIMIT = 2000,
  DISCORD_SUPPRESS_EMBEDS = 1 << 2,
  ROOM_FOR_THE_COUNT = 40,
  /* Escaped, one line and its link still fit either limit. */
  LONGEST_TEXT = 600,
  LONGEST_LINK = 600,
};

static void escape_for_slack(bf_buffer *out, const char *text) {
  for (; *text; text++) {
    const char *entity = *text == '&' ? "&amp;" : *text == '<' ? "&lt;" : *text == '>' ? "&gt;" : NULL;
    bf_buffer_add(out, entity ? entity : text, entity ? strlen(entity) : 1);
  }
}

/* A lone underscore inside a word is no markup, and a line starts with our bullet, so never with a heading.
 */
static void escape_for_discord(bf_buffer *out, const char *text) {
  for (const char *at = text; *at; at++) {
    bool in_word = *at == '_' && at > text && isalnum((unsigned char)at[-1]) && isalnum((unsigned char)at[1]);
    if ((strchr("\\*_~`|<>[]", *at) && !in_word) || bf_text_starts_with(at, "://"))
      bf_buffer_char(out, '\\');
    bf_buffer_char(out, *at);
  }
}

/* In UTF-16 units, the strictest way to count characters. */
static size_t length_of(const char *text) {
  size_t length = bf_text_length(text);
  for (; *text; text++)
    length += (unsigned char)*text >= 0xF0;
  return length;
}

static void add_line(bf_buffer *out, bf_target_format format, const bf_message_line *line,
                     const char *public_url) {
  bf_buffer text = {0};
  bf_text_add_printable(&text, line->text);
  if (bf_text_length(text.data) > LONGEST_TEXT) {
    bf_buffer_resize(&text, bf_text_prefix_characters(text.data, LONGEST_TEXT));
    bf_buffer_text(&text, "…");
  }
  bool has_link = public_url && line->page && strlen(public_url) + strlen(line->page) <= LONGEST_LINK;
  bf_buffer_text(out, out->size ? "\n• " : "• ");
  if (format == BF_TARGET_SLACK) {
    if (has_link)
      bf_buffer_format(&text, " %s%s", public_url, line->page);
    escape_for_slack(out, text.data);
  } else {
    escape_for_discord(out, text.data);
    if (has_link)
      bf_buffer_format(out, " <%s%s>", public_url, line->page);
  }
  bf_buffer_free(&text);
}

json_t *bf_chat_message(bf_target_format format, const bf_message_lines *lines, size_t more,
                        const char *public_url) {
  size_t limit = format == BF_TARGET_SLACK ? SLACK_LIMIT : DISCORD_LIMIT, shown = 0;
  bf_buffer text = {0};
  for (; shown < lines->count; shown++) {
    size_t size = text.size;
    add_line(&text, format, &lines->items[shown], public_url);
    if (length_of(text.data) > limit - ROOM_FOR_THE_COUNT) {
      bf_buffer_resize(&text, size);
      break;
    }
  }
  more += lines->count - shown;
  if (more)
    bf_buffer_format(&text, "\n… and %zu more", more);
  json_t *message = format == BF_TARGET_SLACK
                        ? json_pack("{ss sb sb sb sb}", "text", text.data, "mrkdwn", false, "link_names",
                                    false, "unfurl_links", false, "unfurl_media", false)
                        : json_pack("{ss s{s[]} si}", "content", text.data, "allowed_mentions", "parse",
                                    "flags", DISCORD_SUPPRESS_EMBEDS);
  bf_buffer_free(&text);
  return message;
}
