/* A source's own metrics and ranks in its own terms. Its adapter describes them, and the description goes
 * into the document as its `legend`, so that a layout needs no adapter. */
#include "adapter/core.h"
#include "private.h"

void bf_word_legend(json_t *document) {
  /* A database may hold a source that this program has no adapter for. */
  const bf_adapter *adapter = bf_adapter_named(bf_json_text(document, "source"));
  if (!adapter || !adapter->display)
    return;
  json_t *metrics = json_array();
  for (const bf_metric *each = adapter->display->metrics; each && each->key; each++)
    json_array_append_new(metrics,
                          json_pack("{ss ss* ss* ss* ss* ss* ss* si sb}", "key", each->key, "prefix",
                                    each->prefix, "suffix", each->suffix, "unit", each->unit, "out_of",
                                    each->out_of, "column", each->column, "about", each->about, "decimals",
                                    each->decimals, "hidden", each->hidden));
  json_object_set_new(document, "legend",
                      json_pack("{so ss*}", "metrics", metrics, "ranks", adapter->display->about_ranks));
}

const char *bf_format_metric(bf_arena *arena, const json_t *metric, const json_t *values) {
  const char *unit = bf_json_text(metric, "unit"), *out_of = bf_json_text(metric, "out_of");
  int decimals = (int)bf_json_integer(metric, "decimals");
  const char *figure =
      bf_format_quantity(arena, bf_json_number(values, bf_json_text(metric, "key")), decimals, unit);
  if (!out_of)
    return figure;
  return bf_phrase(arena, NULL, "%s/%s", figure,
                   bf_format_quantity(arena, bf_json_number(values, out_of), decimals, unit));
}

/* Those that the legend does not describe follow as name=value. */
const char *bf_format_metrics(bf_arena *arena, const json_t *run) {
  json_t *left = json_deep_copy(bf_json_get(run, "metrics"));
  const char *line = NULL;
  BF_JSON_EACH (metric, bf_json_at(run, "legend.metrics")) {
    const char *text =
        bf_phrase(arena, metric, "[{prefix}]%s[{suffix}]", bf_format_metric(arena, metric, left));
    if (!text)
      continue;
    json_object_del(left, bf_json_text(metric, "key"));
    json_object_del(left, bf_json_text(metric, "out_of"));
    if (!bf_json_holds(metric, "hidden"))
      line = BF_JOIN(arena, " · ", line, text);
  }
  line = BF_JOIN(arena, " · ", line, bf_format_list(arena, left, " · "));
  json_decref(left);
  return line;
}

const char *bf_explain_metrics(bf_arena *arena, const json_t *run) {
  const char *text = NULL;
  BF_JSON_EACH (metric, bf_json_at(run, "legend.metrics"))
    if (bf_json_get(bf_json_get(run, "metrics"), bf_json_text(metric, "key")))
      text = BF_JOIN(arena, " ", text, bf_json_text(metric, "about"));
  return text;
}

const char *bf_explain_ranks(bf_arena *arena, const json_t *document) {
  return bf_phrase(arena, document,
                   "The official rank is the source's: it orders each participant's best result by score. "
                   "The latency rank "
                   "goes by latency alone.[ {legend.ranks}]");
}
