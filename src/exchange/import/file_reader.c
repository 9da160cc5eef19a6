#include "private.h"

const bf_file_reader *const bf_file_readers[] = {
    &bf_snapshot_reader,
    &bf_catalog_reader,
    NULL,
};
