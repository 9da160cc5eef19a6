#include "rules/rules.h"

const char *const bf_answer_names[BF_ANSWER_COUNT] = {"found", "absent", "out of reach"};
const char *const bf_row_filter_names[BF_ROW_FILTER_COUNT] = {"date", "participant"};

static bool passes(const bf_wanted_row *row, const bf_wanted_row *asked, bf_row_filter filter) {
  return filter == BF_BY_DATE ? row->listed_at != BF_NONE && row->listed_at <= asked->listed_at
                              : bf_text_equal(row->participant_id, asked->participant_id);
}

bool bf_page_reaches(const bf_mapped_reply *page, const bf_wanted_row *row) {
  BF_EACH (mapped, page->rows)
    if (mapped->row.ordinal == row->ordinal || (!mapped->rejected && mapped->row.ordinal < row->ordinal))
      return true;
  return page->no_more_rows;
}

static bf_answer answer_of(const bf_wanted_row *row, bool passes_filter, const bf_mapped_reply *page) {
  BF_EACH (mapped, page->rows)
    if (mapped->row.ordinal == row->ordinal)
      return BF_FOUND;
  /* A row without an id may be the very one. */
  return passes_filter && bf_page_reaches(page, row) && !page->unnamed_rows && !page->drift ? BF_ABSENT
                                                                                            : BF_OUT_OF_REACH;
}

void bf_want_take_answer(bf_want *want, const bf_wanted_row *asked, bf_row_filter filter,
                         const bf_mapped_reply *page, bf_time at) {
  bool passes_filter = passes(&want->row, asked, filter);
  bf_answer answer = answer_of(&want->row, passes_filter, page);
  /* Asking for it in turn would bring the same page. */
  bool same_request = passes_filter && (filter != BF_BY_DATE || want->row.listed_at == asked->listed_at);
  if (answer == BF_OUT_OF_REACH && !same_request)
    return;
  want->answers[filter] = answer;
  want->asked_at[filter] = at;
  for (int each = 0; each < BF_ROW_FILTER_COUNT; each++)
    want->may_ask[each] &= each != (int)filter && answer == BF_OUT_OF_REACH;
}
