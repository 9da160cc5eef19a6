#include "private.h"

static const char *const filter_names[BF_ROW_FILTER_COUNT] = {"date", "user"};

static size_t rows_between(const bf_mapped_reply *mapped, int64_t from, int64_t to) {
  size_t count = 0;
  BF_EACH (row, mapped->rows)
    count += row->row.ordinal >= from && row->row.ordinal <= to;
  return count;
}

/* The adapter fails a reply that ignores the filter. One that heeds it must also have the row that was asked
 * for, or without one, rows below the window. */
static void try_filter(bf_sampler *sampler, const bf_sampled_list *list, bf_row_filter filter,
                       const bf_task *task, const bf_wanted_row *row) {
  bf_sample sample = bf_sampler_read(sampler, task, list->notes);
  bf_findings *findings = sampler->findings;
  const char *name = filter_names[filter];
  bool reaches_older = list->range.from != BF_NONE && rows_between(&sample.mapped, 0, list->range.from - 1);
  if (sample.outcome != BF_SAMPLE_MAPPED)
    bf_findings_add(findings, BF_CAUTION, "the %s filter %s: %s", name,
                    sample.outcome == BF_SAMPLE_NOT_TRIED ? "was not tried" : "does not work",
                    sample.cause.message);
  else if (reaches_older || (row && rows_between(&sample.mapped, row->ordinal, row->ordinal)))
    bf_findings_add(findings, BF_FINE, "the %s filter works%s", name,
                    reaches_older ? ", and reaches rows below the window" : "");
  else
    bf_findings_add(findings, BF_CAUTION, "the %s filter is accepted, but did not bring %s", name,
                    row ? "a row that passes it" : "rows below the window");
  bf_mapped_reply_free(&sample.mapped);
}

/* The oldest row by which the filter would leave another one out, so that ignoring it would show. */
static const bf_wanted_row *telling_row(const bf_sampled_list *list, bf_row_filter filter) {
  const bf_wanted_row *oldest = NULL;
  BF_EACH (row, list->rows)
    if ((filter == BF_BY_DATE ? row->listed_at != BF_NONE : row->participant_id != NULL) &&
        (!oldest || row->ordinal < oldest->ordinal))
      oldest = row;
  BF_EACH (row, list->rows)
    if (oldest && (filter == BF_BY_DATE ? row->listed_at > oldest->listed_at
                                        : !bf_text_equal(row->participant_id, oldest->participant_id)))
      return oldest;
  return NULL;
}

static void check_filter(bf_sampler *sampler, const bf_sampled_list *list, bf_row_filter filter) {
  const bf_adapter *adapter = sampler->source->adapter;
  const bf_wanted_row *row = NULL;
  bf_mapped_reply asked = {.adapter = adapter};
  if (filter == BF_BY_DATE && adapter->lists && list->range.from_at != BF_NONE)
    adapter->lists->older(&list->scope, &list->range, &asked);
  else if (adapter->lists && (row = telling_row(list, filter)))
    adapter->lists->find(&list->scope, row, filter, &asked);
  else if (adapter->lists)
    bf_findings_add(sampler->findings, BF_CAUTION,
                    "the %s filter was not tried: the list has too few rows to tell", filter_names[filter]);
  if (asked.tasks.count)
    try_filter(sampler, list, filter, asked.tasks.items, row);
  bf_mapped_reply_free(&asked);
}

void bf_check_filters(bf_sampler *sampler, const bf_sampled_list *list) {
  const char *name = list->scope.name ? list->scope.name : list->scope.key;
  if (list->range.from == BF_NONE)
    bf_findings_add(sampler->findings, BF_FINE, "the list of %s is whole, so any window is at least %zu rows",
                    name, list->size);
  else
    bf_findings_add(sampler->findings, BF_FINE, "the window is %zu rows: the list of %s shows no older ones",
                    list->size, name);
  for (bf_row_filter filter = 0; filter < BF_ROW_FILTER_COUNT; filter++)
    check_filter(sampler, list, filter);
}
