/* A pass's events as a Slack or Discord message. One submission can cause several events, so each thing that
 * happened gets just one line. Text from a source stays text: it cannot format, link or ping. */
#include "private.h"
#include "read/view/view.h"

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

typedef struct {
  json_t *event;
  const json_t *detail;
  const json_t *side; /* the user's place on the event's board, if the target has a user */
  const char *kind, *who;
  const char *reading; /* the same for the moves that one reading of a board gave; NULL for other events */
} item;

typedef BF_LIST(item) items;

/* ---- Which events get a line ---- */

static bool is(const item *self, const char *kind) {
  return bf_text_equal(self->kind, kind);
}

static bool is_users(const item *self) {
  return bf_text_equal(self->who, bf_json_text(self->side, "participant_id"));
}

static bool passes_user(const item *self) {
  return !is_users(self) && (is(self, "leader.changed") || bf_json_get(self->detail, "passed"));
}

/* Of the moves in one reading, the one that says most to the user speaks for all. */
static int worth_to_user(const item *self) {
  if (is_users(self) && is(self, "rank.changed"))
    return 3;
  if (passes_user(self))
    return 2;
  return is_users(self);
}

static bool brought_run(const item *move, const item *run) {
  return is(run, "run.new") && bf_text_equal(run->who, move->who) &&
         bf_text_equal(bf_json_text(run->event, "benchmark_key"),
                       bf_json_text(move->event, "benchmark_key")) &&
         json_equal(bf_json_get(run->detail, "score"), bf_json_get(move->detail, "score"));
}

/* Whether the line for a move on a board makes one for the other event needless. */
static bool tells_as_well(const item *move, const item *other) {
  if (!bf_text_equal(move->reading, other->reading))
    return brought_run(move, other);
  if (move->side && worth_to_user(move) == worth_to_user(other))
    return move < other;
  if (move->side)
    return worth_to_user(move) > worth_to_user(other);
  /* A change of rank says more than a change of leader. But if the old leader left, only the change of leader
   * names both them and the new one. */
  const item *lead = is(move, "leader.changed") ? move : other;
  const char *old_leader = bf_json_text_at(lead->detail, "previous_leader.participant_id");
  if (!is(lead, "leader.changed") || bf_text_equal(move->kind, other->kind))
    return false;
  if (bf_json_holds(lead->detail, "previous_leader_left"))
    return move == lead && bf_text_equal(other->who, old_leader);
  return other == lead && (bf_text_equal(move->who, old_leader) || bf_text_equal(move->who, lead->who));
}

static bool is_told_elsewhere(const items *all, const item *self) {
  BF_EACH (other, *all)
    if (other->reading && tells_as_well(other, self))
      return true;
  return false;
}

static const char *text_of(bf_arena *arena, const items *all, const item *self) {
  if (!self->side || is_users(self))
    return bf_json_text(self->event, "text");
  json_t *overtakes = json_array();
  BF_EACH (each, *all) {
    bool is_alike = bf_text_equal(each->reading, self->reading) && is(each, self->kind);
    if (is_alike && passes_user(self) && passes_user(each))
      json_array_append(overtakes, each->event);
  }
  const char *text = bf_sentence_for_user(arena, self->event, self->side, overtakes);
  json_decref(overtakes);
  return text;
}

static item item_of(bf_arena *arena, json_t *event, const json_t *row) {
  const json_t *detail = bf_json_get(event, "detail");
  item self = {event, detail, bf_json_get(row, "side"), bf_json_text(event, "kind"),
               bf_text_or(bf_json_text(detail, "participant_id"), bf_json_text(detail, "participant"))};
  if (is(&self, "rank.changed") || is(&self, "leader.changed"))
    self.reading = BF_JOIN(arena, " ", bf_json_text(event, "at"), bf_link_event(arena, event));
  return self;
}

bf_message_lines bf_message_lines_of(bf_arena *arena, const json_t *events, const json_t *rows) {
  items all = {0};
  bf_message_lines lines = {0};
  BF_JSON_EACH (event, events)
    BF_PUSH(arena, all, item_of(arena, event, json_array_get(rows, event_index)));
  BF_EACH (each, all)
    if (!is_told_elsewhere(&all, each))
      BF_PUSH(arena, lines, (bf_message_line){text_of(arena, &all, each), bf_link_event(arena, each->event)});
  return lines;
}

/* ---- The message ---- */

static void escape_for_slack(bf_buffer *out, const char *text) {
  for (; *text; text++) {
    if (*text == '&')
      bf_buffer_text(out, "&amp;");
    else if (*text == '<')
      bf_buffer_text(out, "&lt;");
    else if (*text == '>')
      bf_buffer_text(out, "&gt;");
    else
      bf_buffer_char(out, *text);
  }
}

/* A lone underscore inside a word is no markup, and a line starts with our bullet, never with a heading. */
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
  json_t *message;
  if (format == BF_TARGET_SLACK)
    message = json_pack("{ss sb sb sb sb}", "text", text.data, "mrkdwn", false, "link_names", false,
                        "unfurl_links", false, "unfurl_media", false);
  else
    message = json_pack("{ss s{s[]} si}", "content", text.data, "allowed_mentions", "parse", "flags",
                        DISCORD_SUPPRESS_EMBEDS);
  bf_buffer_free(&text);
  return message;
}
